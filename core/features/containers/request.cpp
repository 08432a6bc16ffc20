#include "core/features/containers/request.h"

#include "core/supervisor/lifecycle/snapshotting.h"
#include "core/supervisor/sandboxes/containers.h"

#include <functional>

namespace paddock::containers {
namespace {

using supervisor::Described;
using supervisor::Sandbox;
using supervisor::SandboxPtr;

constexpr const char* areAllowed = "Containers are allowed: `docker` works here.";

Result<Described> describeContainers(const supervisor::Spec& spec)
{
    TRY(supervisor::requireContainerSupport(spec));
    if (spec.keep == api::Keep::Never)
        return fail(Error::Code::State, "containers need a restart, which would remove this sandbox; start "
                                        "it with --containers");
    Described described;
    approvals::Question& question = described.question;
    question.verb = "run";
    question.target = "containers";
    question.risk = "That exposes more of the kernel, and a yes restarts the sandbox, keeping its files and "
                    "its conversation.";
    question.details = {{"Restart", spec.agent.empty()
                                        ? "Running programs end, /tmp is emptied, and the command runs again"
                                        : "Running programs end, /tmp is emptied, and the agent resumes"},
                        {"Reach", "Containers see only what the sandbox sees, under its rules and limits"}};
    question.scopes = {api::Scope::Run, api::Scope::Project};
    return described;
}

void allowContainers(supervisor::Services& services, supervisor::Lifecycle& lifecycle,
                     const SandboxPtr& sandbox, const approvals::Grant& grant,
                     const loop::Done<std::string>& done)
{
    if (sandbox->stored().reach.containers)
        return done(areAllowed);
    // The card named one sandbox, so no other is restarted.
    if (grant.sandbox != sandbox->id())
        return done("It counts from this sandbox's next start; ask the user to stop and start it.");
    // A grant for the run would end with this one.
    if (grant.scope == api::Scope::Run)
        sandbox->changeSpec([](supervisor::Spec& spec) { spec.containers = true; });
    done("The sandbox restarts now. Run the command again afterwards.");
    services.flushStore([&lifecycle, sandbox] {
        supervisor::restartSandbox(
            lifecycle, sandbox,
            "the sandbox restarts with containers; `paddock attach " + sandbox->name() + "` goes on with it",
            [sandbox](const Result<supervisor::Started>& started) {
                if (!started)
                    sandbox->addNotice("It could not be started again with containers: " +
                                       started.error().message());
            });
    });
}

} // namespace

supervisor::RequestKind requestKind(supervisor::Services& services, supervisor::Lifecycle& lifecycle)
{
    supervisor::RequestKind kind{api::RequestKind::Containers};
    kind.describe = [&services](const SandboxPtr& sandbox, const supervisor::Asked& /*asked*/,
                                const loop::Done<Described>& done) {
        if (sandbox->stored().reach.containers)
            return done(Described{.alreadyAllowed = areAllowed});
        services.workers.run([spec = sandbox->spec()] { return describeContainers(spec); }, done);
    };
    kind.apply = std::bind_front(allowContainers, std::ref(services), std::ref(lifecycle));
    kind.abilities = [](const Sandbox& sandbox) {
        return sandbox.stored().reach.containers ? std::vector<std::string>{areAllowed}
                                                 : std::vector<std::string>();
    };
    return kind;
}

} // namespace paddock::containers
