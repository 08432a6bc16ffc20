#include "core/supervisor/runner/program.h"

#include "core/base/sys/core_dumps.h"
#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/confinement/confining.h"
#include "core/supervisor/runner/runner.h"

#include <csignal>
#include <cstdio>
#include <unistd.h>

namespace paddock::runner {
namespace {

using confinement::Access;

/// The first process of a PID namespace gets only the signals that it handles.
void endOnSignals()
{
    ::signal(SIGPIPE, SIG_IGN);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
        if (struct sigaction before{};
            ::sigaction(number, nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
            ::signal(number, [](int caught) { ::_exit(128 + caught); });
}

Result<std::vector<limits::DiskMeter::Folder>> openMeasured(const std::vector<std::string>& paths)
{
    std::vector<limits::DiskMeter::Folder> folders;
    for (const auto& path : paths) {
        auto folder = confinement::openApart(path, Access::Read);
        if (folder)
            folders.push_back({std::move(*folder), sys::baseName(path)});
        else if (folder.error().errnum() != ENOENT)
            return fail(folder.error());
    }
    return folders;
}

/// Only the daemon has spoken so far.
Result<Handed> takeAndConfine(const Start& start, std::vector<sys::UniqueFd> fds)
{
    if (fds.size() != Start::FdCount)
        return fail(Error::Code::Protocol, "the runner got the wrong descriptors");
    Handed handed{.limits = start.limits, .fds = std::move(fds)};
    handed.disk.own = TRY(openMeasured(start.ownFolders));
    handed.disk.shared = TRY(openMeasured(start.sharedFolders));
    handed.cgroup = TRY(cgroup::Cgroup::open(
        start.cgroup, [](const std::string& path) { return confinement::openApart(path, Access::Write); }));
    handed.cgroup.release();
    if (const auto confined = confinement::confine(); !confined)
        return fail(confined.error().during("confining the sandbox's runner"));
    return handed;
}

Result<> serve(wire::Channel keeper)
{
    auto first = TRY(keeper.receive());
    wire::Channel daemon(std::move(first.fds.at(0)), orderLimit);
    auto message = TRY(daemon.receive());
    const Order order = TRY(decodeOrder(message.payload));
    const auto answer = [&](const Result<Done>& started) {
        return daemon.send(wire::Kind::Runner, encode(Reply{order.call, codec::encode(started)}), {});
    };
    // Never destroyed: its threads end with the process.
    static Runner* running = nullptr;
    const auto started = sys::catching([&]() -> Result<Done> {
        auto handed = TRY(takeAndConfine(std::get<Start>(order.verb), std::move(message.fds)));
        running = new Runner(std::move(keeper), std::move(handed));
        TRY(running->begin());
        return Done{};
    });
    TRY(answer(started));
    if (started)
        running->serve(std::move(daemon));
    return {};
}

} // namespace

int runProgram()
{
    if (!sys::peerCredentials(wire::channelFd)) {
        std::fputs("paddock-runner serves one running sandbox. It is started by paddock-keeper.\n", stderr);
        return 2;
    }
    sys::leaveNoCoreDump();
    endOnSignals();
    return sys::catching([] { return serve({sys::UniqueFd(wire::channelFd), keeper::runnerMessageLimit}); })
               ? 0
               : 1;
}

} // namespace paddock::runner
