#include "core/supervisor/sandboxes/registry.h"

#include "core/api/types/run_events.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/workspace/archive.h"
#include "core/files/workspace/siblings.h"
#include "core/supervisor/sandboxes/unlisted_workspaces.h"

#include <algorithm>
#include <ranges>

namespace paddock::supervisor {
namespace {

/// Even with its details damaged, a sandbox's work can be reviewed and exported.
StoredSandbox bareSandbox(const database::SandboxRow& row)
{
    return {.id = row.id,
            .spec = {.name = row.name, .project = row.project},
            .state = State::Interrupted,
            .created = row.created};
}

constexpr std::size_t longestName = 64;

bool fitsInName(char letter)
{
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '_' ||
           letter == '.';
}

} // namespace

bool isValidName(const std::string& name)
{
    return !name.empty() && name.size() <= longestName &&
           std::isalnum(static_cast<unsigned char>(name[0])) != 0 && std::ranges::all_of(name, fitsInName);
}

Result<> Registry::load()
{
    auto& store = m_services.store;
    m_projects = TRY(database::readProjects(store.reader));
    m_usedNames = TRY(database::readUsedNames(store.reader));
    for (const auto& row : TRY(database::readSandboxes(store.reader)))
        list(row);
    if (!store.damagedFile.empty()) {
        m_mended.push_back(
            "The database was damaged, and was rebuilt from what could be read. No workspace is "
            "lost, but events, grants, denials and trust may be; see `paddock grants`. The "
            "damaged file is " +
            text::visible(store.damagedFile) + ".");
    }
    TRY(adoptStrays());
    for (const auto& sandbox : m_sandboxes)
        if (!store.damagedFile.empty())
            sandbox->addNotice(m_mended.front());
    takeSurvivors();
    TRY(recoverFiles());
    for (const auto& sandbox : std::vector(m_sandboxes)) {
        StoredSandbox& stored = sandbox->m_stored;
        if (sandbox->hasSurvivor())
            continue;
        if (stored.state == State::Starting && stored.started == 0 &&
            !m_services.workspaces.open(stored.id)) {
            remove(sandbox, History::Erase);
        } else if (stored.state == State::Starting || stored.state == State::Running ||
                   stored.state == State::Suspended) {
            stored.started = std::max(stored.started, stored.created);
            stored.state = State::Interrupted;
            stored.ended = text::nowMs();
            stored.session.clear();
            sandbox->recorder()->record(api::StopEvent{.reason = api::EndReason::Interrupted});
            save(*sandbox);
        }
    }
    return {};
}

void Registry::takeSurvivors()
{
    auto& survivors = m_services.survivors;
    for (auto& [id, survivor] : std::exchange(survivors.adopted, {}))
        if (const auto sandbox = findById(id))
            sandbox->takeSurvivor(std::move(survivor));
    for (const auto& [id, cause] : survivors.ended)
        if (const auto sandbox = findById(id); sandbox && cause.code() == Error::Code::Unsupported)
            sandbox->addNotice(
                "Its daemon died after an upgrade, and the new one cannot work with its runner, so it was "
                "ended; its workspace is kept.");
}

void Registry::list(const database::SandboxRow& row)
{
    m_sandboxes.push_back(
        std::make_shared<Sandbox>(m_services, *this, StoredSandbox::fromRow(row).value_or(bareSandbox(row))));
}

Result<> Registry::adoptStrays()
{
    std::vector<std::string> names;
    for (const auto& id : TRY(m_services.workspaces.list())) {
        if (findById(id))
            continue;
        if (const auto gone = TRY(database::readRemoved(m_services.store.reader, id))) {
            // With its details damaged, there is no telling that it was meant to go.
            if (auto stored = StoredSandbox::fromRow(*gone); !stored || stored->setAside != 0) {
                StoredSandbox kept = std::move(stored).value_or(bareSandbox(*gone));
                if (kept.setAside == 0)
                    std::tie(kept.setAside, kept.setAsideWithWork) = std::pair(text::nowMs(), true);
                m_setAside.push_back(std::make_shared<Sandbox>(m_services, *this, std::move(kept)));
                m_setAside.back()->m_removed = true;
            }
            continue;
        }
        auto row = rowForStray(m_services, id);
        if (!row)
            continue;
        if (find(row->name))
            row->name = "recovered-" + id.substr(0, 6);
        list(*row);
        m_services.store.writer->queue(database::saveSandbox(*row));
        names.push_back(text::visible(row->name));
    }
    if (!names.empty())
        m_mended.push_back("These sandboxes were missing from the database, and are listed again with their "
                           "files: " +
                           text::join(names, ", ") +
                           ". Events, grants, denials and trust may be lost; see `paddock grants`.");
    std::ranges::sort(m_sandboxes, {}, [](const SandboxPtr& sandbox) { return sandbox->stored().created; });
    std::ranges::sort(m_setAside, {}, [](const SandboxPtr& sandbox) { return sandbox->stored().setAside; });
    return {};
}

Result<> Registry::recoverFiles()
{
    std::vector<std::string> ids;
    for (const auto& sandbox : withFiles())
        ids.push_back(sandbox->id());
    TRY(m_services.workspaces.recover(ids));
    for (const auto& sandbox : m_sandboxes) {
        sandbox->withFilesAsTheyAre(
            [openMount = sandbox->mountOpener()](Files& files) mutable -> Result<bool> {
                const auto mount = TRY(openMount());
                const auto& workspace = *TRY(files.workspace());
                bool takenBack = TRY(TRY(files.review())->context().recover(mount.get()));
                for (const auto& each : TRY(workspace::withSiblings(workspace)))
                    for (const auto& piece : git_work::exportedReviews(each, nullptr))
                        takenBack = TRY(review::recover(piece->context().workspace)) || takenBack;
                return takenBack;
            },
            [sandbox](const Result<bool>& takenBack) {
                if ((takenBack && !*takenBack) || sandbox->isRemoved())
                    return;
                const std::string notice =
                    takenBack
                        ? "An export or another change of files was cut short, and has been taken back whole."
                        : text::visible(takenBack.error().message());
                qWarning("%s: %s", sandbox->name().c_str(), notice.c_str());
                sandbox->addNotice(notice);
            });
    }
    return {};
}

Result<SandboxPtr> Registry::find(const std::string& name) const
{
    const auto found = std::ranges::find(m_sandboxes, name, &Sandbox::name);
    if (found == m_sandboxes.end())
        return fail(Error::Code::NotFound, "there is no sandbox \"" + text::visible(name) + "\"; " +
                                               (findSetAside(name) ? "it was removed, and `paddock recover " +
                                                                         name + "` brings it back"
                                                                   : "`paddock ls` lists them"));
    return *found;
}

SandboxPtr Registry::findById(const std::string& id) const
{
    const auto found =
        std::ranges::find_if(m_sandboxes, [&](const SandboxPtr& sandbox) { return sandbox->id() == id; });
    return found == m_sandboxes.end() ? nullptr : *found;
}

std::string Registry::chooseName(const std::string& project)
{
    std::string stem = sys::baseName(project).substr(0, 40);
    std::ranges::replace_if(stem, std::not_fn(fitsInName), '-');
    if (!isValidName(stem))
        stem = "sandbox";
    // A name outlives its sandbox, as a branch and in the record.
    auto& number = m_usedNames[stem];
    std::string name;
    while (name.empty() || find(name) || findSetAside(name))
        name = stem + '-' + std::to_string(++number);
    m_services.store.writer->queue(database::saveUsedName(stem, number));
    return name;
}

Result<> Registry::checkName(const std::string& name) const
{
    if (!isValidName(name))
        return fail(
            Error::Code::Invalid,
            "\"" + text::visible(name.substr(0, 80)) +
                "\" cannot be a sandbox's name; "
                "use up to 64 letters, digits, \"-\", \"_\" and \".\", starting with a letter or digit");
    if (find(name))
        return fail(Error::Code::Exists,
                    "there is already a sandbox \"" + name + "\"; choose another name, or remove that one");
    return {};
}

Result<SandboxPtr> Registry::add(Spec spec, Switches switches)
{
    if (spec.name.empty())
        spec.name = chooseName(spec.project);
    TRY(checkName(spec.name));

    // Clients know a renamed sandbox by this time, so no two share it.
    auto created = text::nowMs();
    while (std::ranges::any_of(m_sandboxes,
                               [&](const auto& other) { return other->stored().created == created; }))
        ++created;
    const auto before = projects().size();
    auto sandbox = std::make_shared<Sandbox>(
        m_services, *this,
        StoredSandbox{.id = sys::randomHex(8), .spec = std::move(spec), .created = created},
        std::move(switches));
    m_sandboxes.push_back(sandbox);
    if (projects().size() != before)
        emit projectsChanged();
    return sandbox;
}

Result<> Registry::rename(const SandboxPtr& sandbox, const std::string& name)
{
    if (name == sandbox->name())
        return {};
    TRY(checkName(name));
    const auto oldName = std::exchange(sandbox->m_stored.spec.name, name);
    emit renamed(oldName);
    save(*sandbox);
    label(sandbox);
    for (const auto& fork : m_sandboxes) {
        if (fork->stored().forkOf == oldName && fork->stored().created >= sandbox->stored().created) {
            fork->m_stored.forkOf = name;
            save(*fork);
        }
    }
    return {};
}

void Registry::save(const Sandbox& sandbox)
{
    if (sandbox.isRemoved())
        return;
    m_services.store.writer->queue(database::saveSandbox(sandbox.rowToStore()));
    if (sandbox.state() == State::Stopped && sandbox.spec().keep == Keep::Always)
        if (const auto listed = findById(sandbox.id()))
            label(listed);
    emit changed(sandbox);
}

void Registry::label(const SandboxPtr& sandbox)
{
    sandbox->withFilesAsTheyAre(
        [&services = m_services, row = sandbox->rowToStore()](Files&) { labelWorkspace(services, row); });
}

void Registry::unlist(const SandboxPtr& sandbox, bool withFinalDiff)
{
    const auto before = projects().size();
    sandbox->m_removed = true;
    if (withFinalDiff)
        sandbox->withFilesAsTheyAre([archive = storage::Archive(m_services.places.state), id = sandbox->id(),
                                     recorder = sandbox->recorder()](Files& files) {
            if (const auto review = files.review())
                ignore(archive.saveDiff(id, recorder->mask((*review)->finalPatch().value_or(""))));
            files.reopen();
        });
    std::erase(m_sandboxes, sandbox);
    emit removed(*sandbox);
    if (projects().size() != before)
        emit projectsChanged();
}

void Registry::remove(const SandboxPtr& sandbox, History history)
{
    StoredSandbox& stored = sandbox->m_stored;
    const auto setAside = std::exchange(stored.setAside, 0);
    if (storage::Archive(m_services.places.state).keepDays() == 0 || sandbox->switches().selfCheck)
        history = History::Erase;
    m_services.store.writer->queue(database::saveScreen(stored.id, std::nullopt));
    m_services.store.writer->queue(
        history == History::Keep
            ? database::markRemoved(sandbox->rowToStore(), setAside != 0 ? setAside : text::nowMs())
            : database::eraseSandbox(stored.id));
    if (std::erase(m_setAside, sandbox) == 0)
        unlist(sandbox, history == History::Keep);
    sandbox->withFilesAsTheyAre([unmounted = sandbox->unmounted()](Files& files) {
        if (unmounted.valid())
            unmounted.wait();
        if (const auto deleted = files.remove(); !deleted)
            qWarning("%s", text::visible(deleted.error().message()).c_str());
    });
}

void Registry::putAside(const SandboxPtr& sandbox, bool hasWork)
{
    StoredSandbox& stored = sandbox->m_stored;
    // No two have the same time, which is their order for the next daemon too.
    stored.setAside =
        std::max(text::nowMs(), m_setAside.empty() ? 0 : m_setAside.back()->stored().setAside + 1);
    stored.setAsideWithWork = hasWork;
    stored.spec.keep = Keep::Always;
    m_services.store.writer->queue(database::markRemoved(sandbox->rowToStore(), stored.setAside));
    m_setAside.push_back(sandbox);
    unlist(sandbox, true);
    emit wasSetAside();
}

Result<SandboxPtr> Registry::findSetAside(const std::string& nameOrId) const
{
    for (const auto& sandbox : std::views::reverse(m_setAside))
        if (sandbox->name() == nameOrId || sandbox->id() == nameOrId)
            return sandbox;
    return fail(Error::Code::NotFound, "there is no removed sandbox \"" + text::visible(nameOrId) +
                                           "\" to bring back; `paddock ls --removed` lists them");
}

Result<> Registry::recover(const SandboxPtr& sandbox, const std::string& name)
{
    StoredSandbox& stored = sandbox->m_stored;
    if (name.empty() && find(stored.spec.name))
        return fail(Error::Code::Exists,
                    "the name \"" + stored.spec.name +
                        "\" has gone to another sandbox; give this one a new name with --name");
    if (!name.empty()) {
        TRY(checkName(name));
        stored.spec.name = name;
    }
    const auto before = projects().size();
    stored.setAside = 0;
    sandbox->m_removed = false;
    std::erase(m_setAside, sandbox);
    m_sandboxes.insert(
        std::ranges::upper_bound(m_sandboxes, stored.created, {},
                                 [](const SandboxPtr& other) { return other->stored().created; }),
        sandbox);
    m_services.store.writer->queue(database::markRecovered(sandbox->rowToStore()));
    if (projects().size() != before)
        emit projectsChanged();
    sandbox->noteFilesChanged();
    emit recovered(sandbox);
    return {};
}

std::vector<SandboxPtr> Registry::withFiles() const
{
    auto all = m_sandboxes;
    all.insert(all.end(), m_setAside.begin(), m_setAside.end());
    return all;
}

std::vector<std::string> Registry::projects() const
{
    auto paths = m_projects;
    for (const auto& sandbox : m_sandboxes)
        if (std::ranges::count(paths, sandbox->project()) == 0)
            paths.push_back(sandbox->project());
    return paths;
}

void Registry::rememberProject(const std::string& path)
{
    if (std::ranges::count(m_projects, path) > 0)
        return;
    m_projects.push_back(path);
    m_services.store.writer->queue(database::addProject(path));
    emit projectsChanged();
}

Result<> Registry::forgetProject(const std::string& path)
{
    if (std::ranges::any_of(m_sandboxes,
                            [&](const SandboxPtr& sandbox) { return sandbox->project() == path; }))
        return fail(Error::Code::State, "the project still has sandboxes; remove them first");
    std::erase(m_projects, path);
    m_services.store.writer->queue(database::removeProject(path));
    emit projectsChanged();
    return {};
}

} // namespace paddock::supervisor
