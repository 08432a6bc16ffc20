#include "core/supervisor/sandboxes/siblings.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/workspace/notices.h"
#include "core/files/workspace/outside_references.h"
#include "core/files/workspace/revealing.h"
#include "core/policy/layers/layers.h"
#include "core/policy/layers/paths.h"
#include "core/policy/model/paths.h"

#include <algorithm>
#include <dirent.h>
#include <set>

namespace paddock::supervisor {
namespace {

/// What the sibling would keep from a sandbox of its own. Its file needs no trust for that, and grants
/// nothing without. The project's patterns hide there too, but reveal only the project's files.
Result<policy::Policy::Files> fileRulesOf(const Services& services, const BootJob& job,
                                          const std::string& sibling)
{
    const auto reader = TRY(services.borrowReader());
    auto own =
        TRY(layers::loadLayers(*reader, services.places.config, sibling, layers::Unaccepted::UseLastTrusted));
    own.insert(own.begin(), layers::restrictionsOf(TRY(layers::readRepositoryFile(*reader, sibling)).now));
    auto rules = policy::merge(own).files;
    const auto& projects = job.policy->files;
    const auto path = workspace::siblingPath(job.spec.project, sibling);
    for (auto pattern : projects.hide) {
        if (pattern.value.starts_with(path + '/'))
            pattern.value.erase(0, path.size());
        if (!pattern.value.starts_with('!'))
            rules.hide.push_back(std::move(pattern));
    }
    // The same rules give the same base as a sandbox of its own has.
    std::set<std::string> seen;
    std::erase_if(rules.hide, [&](const auto& pattern) { return !seen.insert(pattern.value).second; });
    if (projects.workspace.value == policy::WorkspaceMode::ReadOnly &&
        rules.workspace.value == policy::WorkspaceMode::Copy)
        rules.workspace = projects.workspace;
    return rules;
}

Result<workspace::Workspace> freezeSibling(Services& services, const BootJob& job, const std::string& id,
                                           const std::string& sibling, const policy::Policy::Files& rules)
{
    const auto around = surroundingsOf(services, job.spec.project, job.caller);
    if (TRY(around.findSibling(sibling)) != sibling)
        return fail(Error::Code::Invalid, text::visible(sibling) + " now leads to another folder");
    // A crash may have left half of it.
    TRY(services.workspaces.remove(id));
    const auto& commits = job.source.siblingCommits;
    const auto commit = commits.find(workspace::siblingPath(job.spec.project, sibling));
    const workspace::Options options{.mode = rules.workspace.value == policy::WorkspaceMode::Empty
                                                 ? workspace::Mode::Empty
                                                 : workspace::Mode::Copy,
                                     .hide = policy::valuesOf(rules.hide),
                                     .reveal = policy::valuesOf(rules.reveal),
                                     .leaveOut = around.paddock,
                                     .home = job.caller.home(),
                                     .from = commit == commits.end() ? "" : commit->second,
                                     .environment = job.caller.environment};
    return services.workspaces.create(id, sibling, options, job.onProgress);
}

Result<> mountSibling(const workspace::Workspace& sibling, const policy::Policy::Files& rules, Keep keep,
                      std::vector<wire::Mount>& steps)
{
    using Step = wire::Mount::Type;
    steps.push_back({Step::Overlay, sibling.project, sibling.lower, sibling.upper, sibling.work,
                     keep == Keep::Never ? "volatile" : ""});
    auto stack = sibling.lower;
    stack.insert(stack.begin(), sibling.upper);
    std::vector<std::string> unmatched;
    for (const auto& path : TRY(layers::matchingPaths(stack, policy::valuesOf(rules.readOnly), unmatched)))
        steps.push_back({Step::Freeze, sys::joinPath(sibling.project, path)});
    if (rules.workspace.value == policy::WorkspaceMode::ReadOnly)
        steps.push_back({Step::Seal, sibling.project});
    return {};
}

/// The project may know a sibling by a link that lies beside it.
void linkSiblings(const Spec& spec, std::vector<wire::Mount>& steps)
{
    const auto parent = sys::parentPath(spec.project);
    const auto opened = sys::openFolder(parent);
    if (!opened)
        return;
    for (const auto& entry : sys::listFolder(opened->get()).value_or(std::vector<sys::FolderEntry>())) {
        const auto link = sys::joinPath(parent, entry.name);
        const auto real = entry.type == DT_LNK ? sys::realPath(link).value_or("") : "";
        if (std::ranges::any_of(spec.with, [&](const auto& sibling) { return sys::isWithin(real, sibling); }))
            steps.push_back({wire::Mount::Type::Link, link, {real}});
    }
}

void tellOfSibling(workspace::Workspace sibling, const std::string& path, Booted& booted)
{
    for (const auto& named : workspace::noticesOf(sibling.hidden))
        std::erase(sibling.notices, named);
    for (const auto& notice : sibling.notices)
        booted.notices.push_back("In " + text::visible(path) + ": " + notice);
    for (auto& file : sibling.hidden) {
        file.path = sys::joinPath(path, file.path);
        booted.hidden.push_back(std::move(file));
    }
    if (!sibling.hidden.empty())
        workspace::forgetHidden(booted.hidden, booted.notices, {});
}

} // namespace

workspace::Surroundings surroundingsOf(const Services& services, const std::string& project,
                                       const sys::Caller& caller)
{
    const auto real = [](const std::string& path) { return sys::realPath(path).value_or(path); };
    return {project, real(caller.home()), {real(services.places.state), real(services.places.config)}};
}

Result<std::vector<std::string>> findSiblings(const Services& services, const Spec& spec,
                                              const sys::Caller& caller)
{
    if (spec.with.empty())
        return std::vector<std::string>();
    auto named = spec.with;
    for (auto& folder : named)
        if (const auto fromCaller = sys::joinPath(caller.folder, folder);
            !spec.folder.empty() && !folder.empty() && !folder.starts_with('/') && sys::exists(fromCaller))
            folder = fromCaller;
    auto around = surroundingsOf(services, spec.project, caller);
    // The token of the user's usual daemon would be a way out too.
    auto environment = caller.environment;
    environment.erase("PADDOCK_HOME");
    if (const auto usual = sys::Places::from(environment))
        for (const auto& folder : {usual->state, usual->config})
            around.paddock.push_back(sys::realPath(folder).value_or(folder));
    return around.findSiblings(named);
}

Result<std::vector<wire::Mount>> prepareSiblings(Services& services, const BootJob& job,
                                                 const workspace::Workspace& project, Booted& booted)
{
    std::vector<wire::Mount> steps;
    auto siblings = TRY(workspace::siblingsOf(project));
    for (std::size_t number = 0; number < std::max(siblings.size(), job.spec.with.size()); ++number) {
        const bool isNew = number == siblings.size();
        const auto folder = isNew ? job.spec.with[number] : siblings[number].project;
        const auto path = workspace::siblingPath(project.project, folder);
        const auto brought = [&]() -> Result<> {
            const auto rules = TRY(fileRulesOf(services, job, folder));
            if (isNew)
                siblings.push_back(TRY(
                    freezeSibling(services, job, workspace::siblingId(project.id, number), folder, rules)));
            return mountSibling(siblings[number], rules, job.spec.keep, steps);
        }();
        if (!brought)
            return fail(brought.error().during("bringing in", text::visible(path)));
        tellOfSibling(siblings[number], path, booted);
    }
    if (!siblings.empty())
        linkSiblings(job.spec, steps);
    return steps;
}

std::vector<std::string> offerSiblings(const Services& services, const BootJob& job)
{
    const auto& project = job.spec.project;
    const auto here = sys::joinPath(project, job.spec.folder);
    auto present = job.spec.with;
    for (const auto& mount : policy::valuesOf(job.policy->files.mounts))
        present.push_back(
            sys::realPath(policy::expandPath(mount.source, job.caller.home(), project)).value_or(project));
    std::vector<std::string> offers;
    for (const auto& [folder, namedBy] :
         workspace::findOutsideReferences(surroundingsOf(services, project, job.caller))) {
        if (std::ranges::any_of(
                present, [&wanted = folder](const auto& other) { return sys::isWithin(wanted, other); }))
            continue;
        const auto path = workspace::siblingPath(here, folder);
        offers.push_back(
            text::visible(namedBy) + " points to " + text::visible(path) +
            ", which the sandbox lacks. To bring it in, writable and reviewed, start with --with " +
            text::showCommand({path}));
    }
    return offers;
}

} // namespace paddock::supervisor
