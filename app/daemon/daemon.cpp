#include "app/daemon/daemon.h"

#include "core/api/server/unix_server.h"
#include "core/api/server/web_socket_server.h"
#include "core/base/sys/files.h"
#include "core/features/agents/conversation.h"
#include "core/features/agents/methods.h"
#include "core/features/ask/service.h"
#include "core/features/automation/attempts.h"
#include "core/features/automation/evaluations.h"
#include "core/features/automation/methods.h"
#include "core/features/automation/pools.h"
#include "core/features/blueprints/builder.h"
#include "core/features/blueprints/methods.h"
#include "core/features/commands/commands.h"
#include "core/features/comments/methods.h"
#include "core/features/containers/request.h"
#include "core/features/doctor/demo.h"
#include "core/features/doctor/methods.h"
#include "core/features/interception/interception.h"
#include "core/features/interception/secret_sync.h"
#include "core/features/mounts/methods.h"
#include "core/features/policy/methods.h"
#include "core/features/ports/methods.h"
#include "core/features/ports/ports.h"
#include "core/features/ports/run_ports.h"
#include "core/features/pulls/methods.h"
#include "core/features/record/methods.h"
#include "core/features/review/methods.h"
#include "core/features/sandboxes/methods.h"
#include "core/features/snapshots/methods.h"
#include "core/features/storage/methods.h"
#include "core/features/turns/methods.h"
#include "core/supervisor/lifecycle/live_policy.h"
#include "core/supervisor/sandboxes/homes.h"
#include "core/supervisor/turns/line_counter.h"
#include "core/supervisor/turns/turns.h"

#include <QCoreApplication>
#include <QEventLoop>
#include <csignal>
#include <cstdio>
#include <future>
#include <sys/resource.h>
#include <sys/signalfd.h>

namespace paddock::daemon {
namespace {

/// Each watched process and relayed connection takes descriptors. Returns the limit as it was.
std::uint64_t raiseOpenFiles()
{
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    const auto before = std::exchange(files.rlim_cur, files.rlim_max);
    ::setrlimit(RLIMIT_NOFILE, &files);
    return before;
}

/// Call it before any thread starts, so that all of them inherit the mask.
Result<sys::UniqueFd> catchEndSignals()
{
    ::signal(SIGPIPE, SIG_IGN);
    sigset_t caught;
    ::sigemptyset(&caught);
    for (const int number : {SIGTERM, SIGINT, SIGHUP})
        ::sigaddset(&caught, number);
    ::sigprocmask(SIG_SETMASK, &caught, nullptr);
    return sys::ownFd(::signalfd(-1, &caught, SFD_CLOEXEC), "catching signals");
}

void leaveRunning(const supervisor::Registry& registry)
{
    for (const auto& sandbox : registry.sandboxes())
        sandbox->leaveRunning();
}

/// Returns when every runner has said what runs, so that a client which was cut off finds its command.
void adoptRuns(supervisor::Lifecycle& lifecycle)
{
    constexpr std::chrono::seconds runnerPatience{2};
    QEventLoop waiting;
    lifecycle.adoptAll(loop::whenReleased(waiting, [&waiting] { waiting.quit(); }, runnerPatience));
    waiting.exec();
}

void sendLastMessages(database::Writer& writer, std::initializer_list<const QObject*> servers)
{
    const auto stored = std::make_shared<std::promise<void>>();
    writer.flush([stored](const Result<>&) { stored->set_value(); });
    stored->get_future().wait();
    for (const QObject* server : servers)
        for (auto* peer : server->findChildren<rpc::Peer*>(Qt::FindDirectChildrenOnly)) {
            // No feed may begin more.
            const QSignalBlocker quiet(peer);
            peer->sendWaiting();
        }
}

} // namespace

Result<> serve(const sys::Places& places, const std::function<bool()>& onReady)
{
    const auto endSignals = TRY(catchEndSignals());
    const auto openFiles = raiseOpenFiles();
    const auto services = TRY(supervisor::Services::open(places));
    services->openFiles = openFiles;

    supervisor::Registry registry(*services);
    // If the start fails from here on, the sandboxes that have survived go on for the next daemon.
    const std::shared_ptr<void> leaving(nullptr, [&](void*) {
        leaveRunning(registry);
        services->workers.waitForAll();
    });
    TRY(registry.load());
    supervisor::Approvals approvals(*services, registry);
    TRY(approvals.load());
    supervisor::Lifecycle lifecycle(*services, registry, approvals);
    supervisor::ChangeCounter counter(registry);
    supervisor::Retention retention(*services, registry);
    supervisor::LivePolicy livePolicy(*services, registry, approvals);
    supervisor::refreshLoginsBeforeCommands(*services, registry);
    ports::Ports ports;
    ports::servePorts(ports, *services, registry, approvals);
    blueprints::Builder builder(*services, registry, lifecycle);
    audit::TerminalRecorder terminalRecorder(*services, registry);
    commands::serveCommandRules(registry, approvals);
    mounts::Paths paths(*services, approvals);
    ask::serveAgents(*services, registry, approvals);
    approvals.addKind(containers::requestKind(*services, lifecycle));
    supervisor::Turns turns(*services, registry);
    supervisor::LineCounter lineCounter(registry);
    interception::Interception interception(*services, registry, approvals);
    interception::SecretSync secretSync(*services, registry, approvals, interception);

    demo::Server demoServer;
    services->demoRoute = [&]() -> Result<gate::FixedRoute> {
        const auto port = TRY(demoServer.port());
        return gate::FixedRoute{demo::host, 80, port};
    };

    features::Context context{
        *services, registry, approvals, lifecycle, counter,
        retention, turns,    builder,   ports,     features::SessionFeeds(*services, registry),
        {},        {}};
    rpc::Router router({[&] { return services->store.writer->isBehind(); },
                        [&](std::function<void()> then) { services->flushStore(std::move(then)); }});
    features::addAgentMethods(router, context);
    features::addCommentMethods(router, context, features::addConversationMethods(router, context));
    features::addDaemonMethods(router, context);
    features::addDoctorMethods(router, context);
    features::addStateMethods(router, context);
    features::addSandboxMethods(router, context);
    features::addRemovalMethods(router, context);
    features::addSessionMethods(router, context);
    features::addPolicyMethods(router, context, livePolicy);
    features::addPolicyEditMethods(router, context, livePolicy);
    features::addImportMethods(router, context);
    features::addLimitMethods(router, context);
    features::addNetworkMethods(router, context);
    features::addRequestMethods(router, context);
    features::addSecretMethods(router, context);
    features::addPortMethods(router, context);
    features::addReviewMethods(router, context);
    features::addSnapshotMethods(router, context);
    features::addTurnMethods(router, context);
    features::addStorageMethods(router, context);
    features::addBlueprintMethods(router, context);
    features::addAuditMethods(router, context, terminalRecorder);
    features::addEventMethods(router, context);
    features::addProcessMethods(router, context);
    features::addTrafficMethods(router, context);
    features::addUsageMethods(router, context);
    features::addPathMethods(router, context, paths);
    automation::Pools pools(registry, lifecycle, builder);
    features::addPoolMethods(router, context, pools);
    evaluation::Evaluations evaluations(*services, builder, lifecycle);
    features::addEvalMethods(router, context, evaluations);
    evaluation::Attempts attempts(*services, registry, lifecycle);
    TRY(attempts.load());
    features::addAttemptMethods(router, context, attempts);
    pulls::Tracker pullTracker(*services, registry);
    features::addPullMethods(router, context, pullTracker);
    features::addDiscoveryMethods(router);
    features::addFileMethods(router, context);
    rpc::WebSocketServer webSocket(router);
    rpc::UnixServer unixSocket(router);
    bool isStopping = false;
    context.shutDown = [&](const std::function<void()>& then) {
        isStopping = true;
        unixSocket.close();
        attempts.close();
        lifecycle.stopAll([then] {
            then();
            // A moment for the last replies to leave.
            QTimer::singleShot(10, qApp, &QCoreApplication::quit);
        });
    };
    context.handOver = [&](const std::function<void()>& then) {
        unixSocket.abandon();
        attempts.close();
        lifecycle.prepareRestart([&registry, then] {
            then();
            leaveRunning(registry);
            // At once, since nothing can be done for those sandboxes any more.
            QCoreApplication::quit();
        });
    };
    // Runs are let go of while the features that follow them are still there.
    const std::shared_ptr<void> leavingFirst(nullptr, [&](void*) {
        leaveRunning(registry);
        if (!isStopping)
            context.feeds.leaveUnread();
    });
    // The port opens only when no runner can connect to it.
    services->forbiddenPorts = {TRY(webSocket.reserve())};
    adoptRuns(lifecycle);
    TRY(webSocket.listen(places.webSocketFile()));
    // The Unix socket comes last: clients take it as the sign that everything is in place.
    TRY(unixSocket.listen(places.apiSocket()));

    loop::FdWatch signalled(endSignals.get(), loop::FdWatch::Ready::ToRead, [&] {
        signalled.setEnabled(false);
        context.shutDown([] {});
    });
    signalled.setEnabled(true);
    // With its folder deleted, nobody could ever reach or stop this daemon.
    QTimer orphaned;
    QObject::connect(&orphaned, &QTimer::timeout, &orphaned, [&] {
        if (!sys::exists(places.lockFile()))
            context.shutDown([] {});
    });
    orphaned.start(5000);

    // Once for whoever started the daemon, and once for the log.
    const auto sayWhatWasMended = [&] {
        for (const auto& sentence : registry.mended())
            std::fprintf(stderr, "paddock: %s\n", sentence.c_str());
    };
    sayWhatWasMended();
    if (onReady())
        sayWhatWasMended();
    QCoreApplication::exec();
    sendLastMessages(*services->store.writer, {&unixSocket, &webSocket});
    services->workers.waitForAll();
    return {};
}

} // namespace paddock::daemon
