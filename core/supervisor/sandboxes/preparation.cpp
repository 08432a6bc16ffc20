#include "core/supervisor/sandboxes/preparation.h"
#include "core/supervisor/sandboxes/agent_setup.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/workspace/project.h"
#include "core/isolation/preload/preload.h"
#include "core/isolation/rootfs/environment.h"
#include "core/network/secrets/run_secrets.h"
#include "core/policy/model/environment.h"
#include "core/supervisor/sandboxes/blueprints.h"
#include "core/supervisor/sandboxes/rerun.h"
#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::supervisor {
namespace {

/// Refuses before the project is copied what surely would not start. Only the sandbox can tell about a
/// program that an agent installed into its lasting home.
Result<> requireProgram(const Services& services, const Spec& spec, const sys::Caller& caller)
{
    const std::string& program = spec.command.front();
    const bool found =
        program.contains('/')
            ? sys::exists(program.starts_with('/') ? program : sys::joinPath(caller.folder, program))
            : sys::findProgram(program, caller.searchPath()).has_value();
    const bool relativeSearch =
        !program.contains('/') &&
        std::ranges::any_of(text::split(caller.searchPath(), ':'), [&](const auto& folder) {
            return !folder.starts_with('/') &&
                   sys::exists(sys::joinPath(sys::joinPath(caller.folder, folder), program));
        });
    const bool isPaddocks = program == "paddock-ask" || program.starts_with("/run/paddock/bin/");
    if (found || relativeSearch || isPaddocks || sys::exists(services.planner.projectFolder(spec.project)))
        return {};
    return fail(Error::Code::NotFound,
                "the command \"" + text::visible(program) +
                    "\" was not found; check its name, or install it and put it on your PATH");
}

} // namespace

Result<Spec> completeSpec(Services& services, Spec spec, const sys::Caller& caller, bool idle)
{
    auto project = workspace::findProject(caller.folder, caller.home());
    // For a start, "not found" is kept for the command.
    if (!project)
        return fail(Error::Code::Invalid, project.error().message());
    spec.project = std::move(*project);
    if (const auto state = sys::realPath(services.places.state); state && sys::isWithin(spec.project, *state))
        return fail(Error::Code::Invalid,
                    "this folder is part of Paddock's own state; start from a project of yours");
    const std::string folder = TRY(sys::realPath(caller.folder));
    if (folder != spec.project && sys::isWithin(folder, spec.project))
        spec.folder = folder.substr(spec.project.size() + 1);

    const auto policy = policy::merge(TRY(layersFor(services, spec)));
    if (spec.keep != Keep::Never)
        spec.settings = keepSettings(
            TRY(layers::loadLayers(services.store.reader, services.places.config, spec.project)));
    if (policy.agent && spec.agent.empty() && spec.command.empty() && !idle)
        spec.agent = policy.agent->value;
    if (spec.agent == "shell")
        spec.agent.clear();
    TRY(chooseAgentCommand(services, spec, caller, idle));
    if (spec.command.empty() && !idle)
        spec.command = {caller.shell()};
    if (spec.title.empty())
        spec.title = spec.command.empty() ? "Idle" : sys::baseName(spec.command.front());

    // A blueprint may bring programs of its own.
    if (!spec.command.empty() && spec.blueprint.empty())
        TRY(requireProgram(services, spec, caller));
    return spec;
}

Result<wire::Spawn> spawnRequest(const Services& services, const Sandbox& sandbox, const sys::Caller& caller,
                                 std::vector<std::string> command, bool terminal,
                                 std::vector<std::string>& notices)
{
    const Spec& spec = sandbox.record.spec;
    const auto folder = sys::realPath(caller.folder);
    wire::Spawn request{.argv = std::move(command), .umask = caller.umask, .openFiles = services.openFiles};
    request.folder =
        folder && sys::isWithin(*folder, spec.project) ? *folder : sys::joinPath(spec.project, spec.folder);
    if (sandbox.record.reach.workspace == "empty")
        request.folder = spec.project;

    auto environment = rootfs::cleanEnvironment(caller, spec.name);
    environment["PWD"] = request.folder;
    environment["PADDOCK_EVENTS"] = "/run/paddock/events.jsonl";
    environment["BROWSER"] = "/run/paddock/bin/xdg-open";
    // The daemon's terminal is the one that the command talks to, whichever client shows it.
    if (terminal && environment["TERM"] != "dumb")
        environment["TERM"] = "xterm-256color";
    adaptToBlueprint(spec, caller, request.argv, environment);
    auto added = TRY(policy::variablesFor(sandbox.policy->env, caller.environment, spec.project, notices));
    for (auto& [name, value] : added)
        if (text::lowerAscii(name).ends_with("_proxy") && value.contains('@'))
            value.replace(0, value.rfind('@') + 1,
                          value.contains("://") ? value.substr(0, value.find("://") + 3) : "");
    sandbox.recorder->learnSecrets(added);
    added.merge(environment);
    addAgentVariables(sandbox, added);
    if (sandbox.run)
        preload::addForMusl(sandbox.run->instance().peek(wire::Started::Root), added);
    added["PATH"] = added["PADDOCK_PATH"] = "/run/paddock/bin:" + added["PATH"];
    sandbox.secrets->prepare(added, request.argv);
    request.environment = sys::flatten(added);
    return request;
}

} // namespace paddock::supervisor
