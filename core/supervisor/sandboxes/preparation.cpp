#include "core/supervisor/sandboxes/preparation.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/containers.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/workspace/project.h"
#include "core/isolation/preload/preload.h"
#include "core/isolation/rootfs/environment.h"
#include "core/network/secrets/run_secrets.h"
#include "core/policy/model/environment.h"
#include "core/supervisor/sandboxes/blueprints.h"
#include "core/supervisor/sandboxes/mock_files.h"
#include "core/supervisor/sandboxes/rerun.h"
#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/sandboxes/siblings.h"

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
    const bool isPaddocks = program == "paddock-ask" || program.starts_with("/run/paddock/bin/") ||
                            (program == "docker" && getsDocker(spec, caller));
    if (found || relativeSearch || isPaddocks || sys::exists(services.planner.projectFolder(spec.project)))
        return {};
    return fail(Error::Code::NotFound,
                "the command \"" + text::visible(program) +
                    "\" was not found; check its name, or install it and put it on your PATH");
}

/// What a command's start has to read from the project, or through the sandbox's root.
struct CommandFacts {
    std::optional<std::string> folder; ///< The caller's, with no link in it.
    sys::Environment variables;        ///< Those that the policy adds.
    std::vector<std::string> notices;
    bool needsMuslPreload = false;
};

wire::Spawn spawnRequest(const Services& services, const Sandbox& sandbox, const CommandRequest& command,
                         CommandFacts facts)
{
    const Spec& spec = sandbox.spec();
    const sys::Caller& caller = command.caller;
    const auto& folder = facts.folder;
    wire::Spawn request{.argv = command.argv, .umask = caller.umask, .openFiles = services.openFiles};
    const auto holdsFolder = [&](const std::string& top) { return folder && sys::isWithin(*folder, top); };
    request.folder = holdsFolder(spec.project) || std::ranges::any_of(spec.with, holdsFolder)
                         ? *folder
                         : sys::joinPath(spec.project, spec.folder);
    if (sandbox.stored().reach.workspace == api::WorkspaceMode::Empty)
        request.folder = spec.project;

    auto environment = rootfs::cleanEnvironment(caller, spec.name);
    environment["PWD"] = request.folder;
    environment["PADDOCK_EVENTS"] = "/run/paddock/events.jsonl";
    environment["BROWSER"] = "/run/paddock/bin/xdg-open";
    // The runner's terminal is the one that the command talks to, whichever client shows it.
    if (command.options.terminal && environment["TERM"] != "dumb")
        environment["TERM"] = "xterm-256color";
    if (sandbox.stored().reach.containers)
        addContainerVariables(environment);
    adaptToBlueprint(spec, caller, request.argv, environment);
    sys::Environment& added = facts.variables;
    for (auto& [name, value] : added)
        if (text::lowerAscii(name).ends_with("_proxy") && value.contains('@'))
            value.replace(0, value.rfind('@') + 1,
                          value.contains("://") ? value.substr(0, value.find("://") + 3) : "");
    sandbox.recorder()->learnSecrets(added);
    added.merge(environment);
    addAgentVariables(sandbox, added);
    if (facts.needsMuslPreload)
        preload::addForMusl(added);
    added["PATH"] = added["PADDOCK_PATH"] = "/run/paddock/bin:" + added["PATH"];
    sandbox.run()->secrets().prepare(added, request.argv);
    request.environment = sys::flatten(added);
    request.main = command.main;
    if (command.adjust)
        command.adjust(request);
    return request;
}

} // namespace

Result<SandboxRequest> completeRequest(const Services& services, SandboxRequest request,
                                       const sys::Caller& caller)
{
    Spec& spec = request.spec;
    const bool idle = request.idle;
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
    spec.with = TRY(findSiblings(services, spec, caller));

    const auto policy = policy::merge(TRY(layersFor(services, {spec, request.switches})));
    if (spec.keep != Keep::Never) {
        const auto reader = TRY(services.borrowReader());
        spec.settings = keepSettings(TRY(layers::loadLayers(*reader, services.places.config, spec.project)));
    }
    if (policy.agent && spec.agent.empty() && spec.command.empty() && !idle)
        spec.agent = policy.agent->value;
    if (spec.agent == "shell")
        spec.agent.clear();
    TRY(chooseAgentCommand(services, request, caller));
    if (spec.command.empty() && !idle)
        spec.command = {caller.shell()};
    if (spec.title.empty())
        spec.title = spec.command.empty() ? "Idle" : sys::baseName(spec.command.front());

    // A blueprint may bring programs of its own.
    if (!spec.command.empty() && spec.blueprint.empty())
        TRY(requireProgram(services, spec, caller));
    return request;
}

Result<StartSettings> readStartSettings(const Services& services, PolicyInputs inputs, sys::Caller caller,
                                        const std::vector<std::string>& command, bool isWaking)
{
    TRY(routeAgentForStart(services, inputs, caller, command, isWaking));
    auto layers = TRY(layersFor(services, inputs));
    auto merged = std::make_shared<policy::Policy>(policy::merge(layers));
    readMockFiles(*merged, inputs.spec.project);
    const auto fitting = withPolicy(limits::Limits::fitting(services.places.state), inputs.spec, *merged);
    return StartSettings{std::move(layers), std::move(merged), inputs.routing, fitting, std::move(caller)};
}

void startCommand(const Services& services, const SandboxPtr& sandbox, CommandRequest request,
                  loop::Done<SessionPtr> done)
{
    Run* run = sandbox->run();
    if (!run)
        return done(fail(Error::Code::State, "the sandbox has stopped"));
    if (const auto adapted = adaptToAgent(services, sandbox->stored(), request); !adapted)
        return done(fail(adapted.error()));
    auto root = run->backend().openFiles();
    if (!root)
        return done(fail(root.error()));
    const auto facts = std::make_shared<CommandFacts>();
    auto read = [facts, caller = request.caller, policy = sandbox->policy(), project = sandbox->project(),
                 root = std::move(*root)]() mutable -> Result<> {
        // Not held while the project is read, which may hang, so that the run can still be unmounted.
        facts->needsMuslPreload = preload::isNeededForMusl(std::exchange(root, {}).get());
        if (auto folder = sys::realPath(caller.folder))
            facts->folder = std::move(*folder);
        facts->variables =
            TRY(policy::variablesFor(policy->env, caller.environment, project, facts->notices));
        return {};
    };
    // The run holds this, and its sandbox outlives it.
    run->prepare(std::move(read), [&services, owner = sandbox.get(), facts, request = std::move(request),
                                   done = std::move(done)](const Result<>& prepared) {
        const auto spawn = sys::catching([&]() -> Result<wire::Spawn> {
            TRY(Result<>(prepared));
            for (const auto& notice : facts->notices)
                if (request.main)
                    owner->addNotice(notice);
            return spawnRequest(services, *owner, request, std::move(*facts));
        });
        if (!spawn)
            return done(fail(spawn.error()));
        // The next daemon has to mask the secrets that this caller has brought.
        owner->rememberRun();
        owner->run()->spawn(*spawn, request.options, done);
    });
}

} // namespace paddock::supervisor
