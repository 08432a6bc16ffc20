#include "core/features/blueprints/assembly.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/workspace/from_commit.h"

namespace paddock::blueprints {

using Item = blueprint::Cache::Item;

Assembly::Assembly(blueprint::Cache cache, std::shared_ptr<KeysInWork> inWork, Job job)
    : m_cache(std::move(cache)), m_inWork(std::move(inWork)), m_job(std::move(job))
{}

Result<blueprint::Built> Assembly::run()
{
    const Recipe& recipe = m_job.recipe;
    m_built.ownNetworkOnly = recipe.ownNetworkOnly;
    if (recipe.image)
        if (const auto added = addImage(*recipe.image); !added)
            return fail(added.error().during("the image", text::visible(recipe.image->text())));
    for (const auto& repository : recipe.repositories)
        if (const auto added = addRepository(repository); !added)
            return fail(added.error().during("the repository for", text::visible(repository.target)));
    for (const auto& part : recipe.parts)
        TRY(addLayer(part));
    return m_built;
}

Result<> Assembly::addImage(const policy::ImageName& name)
{
    const Item image = TRY(obtain(TRY(m_job.fetch.keyOf(name)), [&](const std::string& draft) {
        m_job.announce("Unpacking the image " + text::visible(name.text()));
        return m_job.fetch.image(name, draft);
    }));
    m_built.image = image.id;
    m_built.imageDigest = image.digest;
    m_built.environment["PATH"] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
    for (const auto& variable : image.environment)
        if (const auto equals = variable.find('='); equals != std::string::npos && !variable.contains('\0'))
            m_built.environment[variable.substr(0, equals)] = variable.substr(equals + 1);
    return {};
}

Result<> Assembly::addRepository(const policy::PinnedRepository& repository)
{
    const Item checkout = TRY(obtain(m_job.fetch.keyOf(repository), [&](const std::string& draft) {
        m_job.announce("Fetching the repository for " + text::visible(repository.target));
        return m_job.fetch.repository(repository, draft);
    }));
    m_built.repositories.push_back({checkout.id, repository.target});
    return {};
}

Result<> Assembly::addLayer(const Recipe::Part& part)
{
    blueprint::Stage stage{part.stage.blueprint};
    if (part.dockerfile) {
        TRY(part.dockerfile->addTo(stage, m_built.environment));
        std::ranges::copy(part.dockerfile->notices(), std::back_inserter(m_built.notices));
    }
    std::ranges::copy(part.stage.steps, std::back_inserter(stage.steps));
    std::ranges::copy(part.stage.inputs, std::back_inserter(stage.inputs));
    if (stage.steps.empty())
        return {};

    std::vector<std::string> unmatched;
    const std::string key = TRY(keyOf(stage, unmatched));
    for (const auto& input : unmatched)
        if (part.namesInputs && std::ranges::count(part.stage.inputs, input) > 0)
            m_built.notices.push_back("The input " + text::visible(input) + " of the blueprint " +
                                      stage.blueprint + " matches no file.");
    const Item layer = TRY(obtain(key, [&](const std::string& draft) -> Result<Item> {
        blueprint::Built below = m_built;
        below.draft = draft;
        TRY(m_job.runStage(stage, below));
        if (TRY(keyOf(stage, unmatched)) != key)
            return fail(Error::Code::State,
                        "an input of the blueprint \"" + stage.blueprint +
                            "\" changed during its set-up, so nothing was cached; start again");
        return Item{
            .kind = "layer", .name = stage.blueprint, .project = m_job.fetch.project, .needs = foundations()};
    }));
    m_built.layers.insert(m_built.layers.begin(), layer.id);
    return {};
}

std::vector<std::string> Assembly::foundations() const
{
    auto ids = m_built.layers;
    if (!m_built.image.empty())
        ids.push_back(m_built.image);
    for (const auto& repository : m_built.repositories)
        ids.push_back(repository.id);
    return ids;
}

Result<std::string> Assembly::keyOf(const blueprint::Stage& stage, std::vector<std::string>& unmatched) const
{
    const blueprint::Fetch& fetch = m_job.fetch;
    auto parts = foundations();
    parts.push_back(stage.blueprint);
    parts.push_back(m_job.recipe.circumstances);
    parts.push_back(TRY(blueprint::fingerprint(stage, fetch.project, unmatched)));
    if (!m_job.from.empty()) {
        const workspace::Options options{.from = m_job.from, .environment = fetch.caller.environment};
        parts.push_back(TRY(workspace::findCommit(fetch.project, options)));
    }
    std::ranges::copy(sys::flatten(m_built.environment), std::back_inserter(parts));
    return digest::sha256(text::join(parts, std::string_view("\0", 1)));
}

Result<> Assembly::claim(const std::string& key)
{
    std::unique_lock lock(m_inWork->mutex);
    if (m_inWork->keys.contains(key))
        m_job.announce("Waiting for another start, which is building the same");
    while (!*m_job.fetch.cancelled) {
        if (m_inWork->keys.insert(key).second)
            return {};
        m_inWork->freed.wait_for(lock, std::chrono::milliseconds(100));
    }
    return fail(Error::Code::Cancelled, "set-up was cancelled");
}

Result<Item> Assembly::obtain(const std::string& key, const Make& make)
{
    const auto cached = [&] { return m_job.rebuild ? std::nullopt : m_cache.find(key); };
    if (auto item = cached())
        return *item;
    const auto build = [&]() -> Result<Item> {
        if (auto item = cached())
            return *item;
        const std::string draft = TRY(m_cache.newDraft());
        auto item = make(draft);
        if (item)
            item = m_cache.commit(draft, key, *item);
        ignore(sys::removeTree(draft));
        return item;
    };
    TRY(claim(key));
    auto item = build();
    const std::scoped_lock lock(m_inWork->mutex);
    m_inWork->keys.erase(key);
    m_inWork->freed.notify_all();
    return item;
}

} // namespace paddock::blueprints
