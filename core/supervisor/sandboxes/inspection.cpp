#include "core/supervisor/sandboxes/inspection.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/namespaces/instance.h"
#include "core/isolation/rootfs/environment.h"
#include "core/isolation/watcher/paused_call.h"
#include "core/supervisor/sandboxes/boot_job.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/statvfs.h>

namespace paddock::supervisor {
namespace {

constexpr auto longestInspection = std::chrono::minutes(2);
/// A few objects can stand for any number of files.
constexpr std::uint64_t mostInspectionBytes = std::uint64_t{8} << 30;

std::uint64_t roomIn(const std::string& folder)
{
    struct statvfs disk{};
    return ::statvfs(folder.c_str(), &disk) < 0 ? 0 : disk.f_bavail * disk.f_frsize;
}

Result<rootfs::Request> inspectionRoot(Services& services, const std::string& searchPath,
                                       const git_work::Inspection& inspection)
{
    const auto& workspace = inspection.workspace;
    rootfs::Request root{.program = "git",
                         .project = workspace.project,
                         .scratch = services.newScratch(),
                         .lastingHome = false};
    root.caller = {workspace.project, {{"HOME", workspace.options.home}}};
    if (!searchPath.empty())
        root.caller.environment["PATH"] = searchPath;

    int copies = 0;
    const auto copyOf = [&](std::vector<std::string> layers,
                            const std::string& target) -> Result<wire::Mount> {
        const auto own = root.scratch + "/inspected-" + std::to_string(++copies);
        TRY(sys::makeFolders(own + "/upper"));
        TRY(sys::makeFolders(own + "/work"));
        return wire::Mount{
            wire::Mount::Type::Overlay, target, std::move(layers), own + "/upper", own + "/work", "volatile"};
    };
    auto layers = workspace.lower;
    root.extra.push_back(TRY(copyOf(layers, git_work::Inspection::basePath)));
    root.extra.push_back({wire::Mount::Type::BindWritable, git_work::Inspection::outPath, {inspection.out}});
    for (const auto& worktree : inspection.worktrees)
        root.extra.push_back(TRY(copyOf(worktree.stored, worktree.files)));
    layers.insert(layers.begin(), workspace.upper);
    root.workspace = TRY(copyOf(layers, workspace.project));
    return root;
}

/// A sandbox that runs could have put a link to a folder of the host where its worktree was.
Result<> checkWorktrees(int root, const git_work::Inspection& inspection)
{
    for (const auto& worktree : inspection.worktrees) {
        const auto link =
            TRY(sys::openBeneath(root, worktree.files.substr(1) + '/' + worktree.witness, O_PATH));
        const auto node = tree::Node::of(TRY(sys::statAt(link.get())));
        if (node.inode != worktree.witnessNode.inode || node.ctime != worktree.witnessNode.ctime)
            return fail(Error::Code::Conflict, "a worktree changed while it was being read");
    }
    return {};
}

/// Lets every program start, and reads nothing of it. Returns when init has spoken, or a moment has passed.
void letProgramsStart(const watch::Listener& calls, const wire::Channel& init)
{
    const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(sys::cancellationPollMs);
    std::array<pollfd, 2> watched{{{calls.fd(), POLLIN, 0}, {init.fd(), POLLIN, 0}}};
    while (::poll(watched.data(), watched.size(), sys::cancellationPollMs) > 0 &&
           (watched[0].revents & POLLIN) != 0) {
        if (const auto call = calls.receive())
            calls.resume(*call);
        if (std::chrono::steady_clock::now() > until)
            return;
    }
}

Result<> awaitExit(wire::Channel& init, const watch::Listener& calls, const std::string& out)
{
    auto deadline = std::chrono::steady_clock::now() + longestInspection;
    int pieces = 0;
    const auto room = roomIn(out);
    const auto leastRoom = room - std::min(mostInspectionBytes, room / 10 * 9);
    std::vector<sys::UniqueFd> streams;
    for (;;) {
        TRY(sys::checkCancelled());
        // The time is for each piece of work, and the script finds only so many.
        for (; pieces < git_work::Inspection::mostPieces &&
               sys::statAt(AT_FDCWD, out + '/' + std::to_string(pieces));
             ++pieces)
            deadline = std::chrono::steady_clock::now() + longestInspection;
        if (std::chrono::steady_clock::now() > deadline)
            return fail(Error::Code::Limit, "git took more than two minutes");
        if (roomIn(out) < leastRoom)
            return fail(Error::Code::Limit, "the disk has no room for what git found");
        auto message = TRY(init.tryReceive());
        if (!message)
            letProgramsStart(calls, init);
        else if (message->kind == wire::Kind::Spawned)
            streams = std::move(message->fds);
        else if (message->kind == wire::Kind::Exited && TRY(message->as<wire::Exited>()).status == 0)
            return {};
        else
            return fail(Error::Code::State, "git could not be run in a sandbox");
    }
}

} // namespace

Result<> inspect(Services& services, const std::string& searchPath, const git_work::Inspection& inspection)
{
    auto helper = TRY(bestHelper(services));
    boot::Request request{.trapRenames = false,
                          .cgroups = &services.cgroups,
                          .ceilings = limits::Limits::fitting(services.places.state).ceilings()};
    request.root = TRY(inspectionRoot(services, searchPath, inspection));
    const auto instance = TRY(boot::Instance::start(std::move(helper), services.planner, request));
    TRY(checkWorktrees(instance->peek(wire::Started::Root), inspection));
    // With nobody to listen, every connection is refused.
    for (const auto socket : {wire::Started::Gate, wire::Started::ResolverUdp, wire::Started::ResolverTcp})
        instance->take(socket).reset();

    const watch::Listener calls(instance->take(wire::Started::Seccomp));
    auto init = instance->takeInit();
    TRY(init.send(
        wire::Spawn{.id = 1,
                    .argv = inspection.argv,
                    .environment = sys::flatten(rootfs::cleanEnvironment(request.root.caller, "inspection")),
                    .folder = "/",
                    .pipes = 0b111,
                    .main = true}));
    return awaitExit(init, calls, inspection.out);
}

} // namespace paddock::supervisor
