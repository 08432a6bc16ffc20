#include "core/supervisor/preparation.h"

#include "core/agents/profiles.h"
#include "core/rootfs/environment.h"
#include "core/sys/files.h"
#include "core/text/bytes.h"
#include "core/text/words.h"
#include "core/workspace/project.h"

namespace paddock::supervisor {
namespace {

/// Refuses before the project is copied what surely would not start. Only the sandbox can tell about a
/// program that an agent installed into its lasting home.
Result<> requireProgram(const Services& services, const Spec& spec, const rootfs::Caller& caller)
{
    const std::string& program = spec.command.front();
    const bool found = program.contains('/') ? sys::exists(program.starts_with('/') ? program : sys::joinPath(caller.folder, program))
                                             : sys::findProgram(program, caller.searchPath()).has_value();
    const bool relativeSearch = !program.contains('/') && std::ranges::any_of(text::split(caller.searchPath(), ':'), [&](const auto& folder) {
        return !folder.starts_with('/') && sys::exists(sys::joinPath(sys::joinPath(caller.folder, folder), program));
    });
    if (found || relativeSearch || sys::exists(services.planner.projectFolder(spec.project)))
        return {};
    return fail(Error::Code::NotFound, "the command \"" + text::visible(program) +
                                           "\" was not found; check its name, or install it and put it on your PATH");
}

Result<> addHostRules(std::vector<policy::HostRule>& rules, const std::vector<std::string>& hosts, const std::string& source)
{
    for (const auto& host : hosts)
        rules.push_back(TRY(policy::parseHostRule(host, source)));
    return {};
}

} // namespace

Result<Spec> completeSpec(const Services& services, Spec spec, const rootfs::Caller& caller, bool idle)
{
    auto project = workspace::findProject(caller.folder, caller.home());
    // For a start, "not found" is kept for the command.
    if (!project)
        return fail(Error::Code::Invalid, project.error().message());
    spec.project = std::move(*project);
    if (const auto state = sys::realPath(services.places.state); state && sys::isWithin(spec.project, *state))
        return fail(Error::Code::Invalid, "this folder is part of Paddock's own state; start from a project of yours");
    const std::string folder = TRY(sys::realPath(caller.folder));
    if (folder != spec.project && sys::isWithin(folder, spec.project))
        spec.folder = folder.substr(spec.project.size() + 1);

    if (spec.agent == "shell")
        spec.agent.clear();
    if (!spec.agent.empty()) {
        const auto profile = TRY(agents::findProfile(spec.agent));
        spec.title = profile.name;
        if (spec.command.empty() && !idle)
            spec.command = profile.command;
    }
    if (spec.command.empty() && !idle)
        spec.command = {caller.shell()};
    if (spec.title.empty())
        spec.title = spec.command.empty() ? "Idle" : sys::baseName(spec.command.front());

    TRY(networkRules(spec));
    if (!spec.command.empty())
        TRY(requireProgram(services, spec, caller));
    return spec;
}

Result<policy::NetworkRules> networkRules(const Spec& spec)
{
    policy::NetworkRules rules{.byDefault = spec.ask ? policy::NetworkDefault::Ask : policy::NetworkDefault::Deny};
    TRY(addHostRules(rules.allow, spec.allow, "this sandbox"));
    TRY(addHostRules(rules.allowPrivate, spec.allowPrivate, "this sandbox"));
    if (!spec.agent.empty())
        TRY(addHostRules(rules.allow, TRY(agents::findProfile(spec.agent)).hosts, "agent profile"));
    return rules;
}

workspace::Options workspaceOptions(const Services& services, const Spec& spec, const rootfs::Caller& caller)
{
    workspace::Options options{.home = caller.home(), .from = spec.from, .environment = caller.environment};
    for (const auto& own : {services.places.state, services.places.config})
        options.leaveOut.push_back(sys::realPath(own).value_or(own));
    return options;
}

boot::Request bootRequest(const Services& services, const Spec& spec, const rootfs::Caller& caller, const std::string& program)
{
    return {.root = {.caller = caller,
                     .program = program,
                     .project = spec.project,
                     .scratch = services.newScratch(),
                     .lastingHome = !spec.demo}};
}

launch::Mount workspaceMount(const workspace::Workspace& workspace, Keep keep)
{
    // What is thrown away need not be synced to disk.
    return {launch::Mount::Type::Overlay, workspace.project, workspace.lower, workspace.upper, workspace.work,
            keep == Keep::Never ? "volatile" : ""};
}

launch::Spawn spawnRequest(const Services& services, const Spec& spec, const rootfs::Caller& caller,
                           std::vector<std::string> command, bool terminal)
{
    const auto folder = sys::realPath(caller.folder);
    launch::Spawn request{.argv = std::move(command), .umask = caller.umask, .openFiles = services.openFiles};
    request.folder = folder && sys::isWithin(*folder, spec.project) ? *folder : sys::joinPath(spec.project, spec.folder);
    auto environment = rootfs::cleanEnvironment(caller, spec.name);
    environment["PWD"] = request.folder;
    // The daemon's terminal is the one that the command talks to, whichever client shows it.
    if (terminal && environment["TERM"] != "dumb")
        environment["TERM"] = "xterm-256color";
    request.environment = sys::flatten(environment);
    return request;
}

} // namespace paddock::supervisor
