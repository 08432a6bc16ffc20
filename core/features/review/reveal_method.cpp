#include "core/api/types/file_events.h"
#include "core/api/types/inbound.h"
#include "core/features/common/review_values.h"
#include "core/features/review/methods.h"
#include "core/files/review/routing.h"
#include "core/files/transfer/reveal.h"
#include "core/files/workspace/hiding.h"
#include "core/files/workspace/revealing.h"
#include "core/policy/edit/rewrite.h"
#include "core/policy/edit/stored_file.h"
#include "core/policy/model/settings.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

Result<std::string> settingsThatReveal(const editing::StoredFile& file,
                                       const std::optional<std::string>& stored,
                                       const std::vector<std::string>& paths)
{
    const auto text = stored.value_or("version = 1\n");
    TRY(policy::parseSettings(text, policy::Layer::Project, file.path));
    Json values = TRY(editing::valuesOf(text, file.path));
    Json& patterns = values["files"]["reveal"];
    for (const auto& path : paths)
        if (const Json pattern = workspace::patternFor(path); std::ranges::count(patterns, pattern) == 0)
            patterns.push_back(pattern);
    auto edited = TRY(editing::rewrite(text, values, file.path));
    TRY(policy::parseSettings(edited, policy::Layer::Project, file.path));
    return edited;
}

Result<> revealAndRemember(const editing::StoredFile& file, const std::vector<std::string>& paths,
                           review::Review& review, const review::Access& access)
{
    // Settings that cannot be edited stop it before the sandbox has seen anything.
    TRY(settingsThatReveal(file, TRY(file.read()), paths));
    TRY(inbound::reveal(review, access, paths));
    static std::mutex saving;
    const std::scoped_lock lock(saving);
    const auto stored = TRY(file.read());
    return file.replace(stored, TRY(settingsThatReveal(file, stored, paths)));
}

/// A sibling's go into its own settings, so that the same name in the project stays hidden.
Result<> revealInRepositories(const std::string& configFolder, const std::vector<std::string>& paths,
                              review::Review& review, const review::Access& access)
{
    std::map<review::Review*, std::vector<std::string>> byRepository;
    for (const auto& path : paths) {
        auto routed = TRY(route(review, path));
        byRepository[routed.review].push_back(std::move(routed.path));
    }
    if (byRepository.size() > 1)
        return fail(Error::Code::Invalid, "reveal the files of one repository at a time");
    const auto& [owner, inside] = *byRepository.begin();
    const auto& context = owner->context();
    const editing::StoredFile file{
        policy::settingsPath(policy::Layer::Project, configFolder, context.workspace.project)};
    const auto own = TRY(accessTo(context, access));
    return about(context, revealAndRemember(file, inside, *owner, *own));
}

Result<> revealFiles(Context& context, const rpc::CallOf<api::PolicyReveal>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    auto paths = call->files;
    if (paths.empty())
        return fail(Error::Code::Invalid, "name the files to reveal");
    for (auto& path : paths) {
        path = std::filesystem::path(path).lexically_normal().string();
        if (path.ends_with('/'))
            path.pop_back();
    }

    const auto conclude = [=, &context](const Result<>& revealed) {
        if (revealed) {
            sandbox->noteRevealed(paths);
            sandbox->recorder()->record(api::UpdateEvent{.paths = paths});
        }
        sandbox->withFilesAsTheyAre([](supervisor::Files& files) { files.reopen(); });
        context.counter.recount(sandbox, [=] { call.finish(revealed); });
    };
    withAccess(sandbox, std::bind_front(revealInRepositories, context.services.places.config, paths),
               conclude);
    return {};
}

} // namespace

void addRevealMethods(rpc::Router& router, Context& context)
{
    router.add(revealFiles, context);
}

} // namespace paddock::features
