#include "core/api/client/launcher.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <poll.h>
#include <unistd.h>

namespace paddock::client {
namespace {

constexpr const char* systemPrograms = "/usr/bin:/bin";

/// Runs a command that ends in `paddockd --background`. The daemon closes its standard error once some
/// daemon listens, having written there why if none can.
Result<sys::UniqueFd> startAndConnect(const sys::Places& places, sys::SpawnOptions options)
{
    auto report = TRY(sys::makePipe());
    options.fds = {-1, -1, report.write.get()};
    options.newSession = true;
    auto starter = TRY(sys::spawn(options));
    report.write.reset();

    if (!sys::waitFor(report.read.get(), POLLIN, 15000))
        return fail(Error::Code::System, "the daemon did not start in time; see " + places.logFile());
    const auto complaint = TRY(sys::readAll(report.read.get(), 65536));
    starter.wait();
    auto socket = sys::connectUnix(places.apiSocket());
    if (socket) {
        // What it had to mend.
        for (const auto& line : text::split(complaint, '\n'))
            if (line.starts_with("paddock: "))
                ignore(sys::writeAll(STDERR_FILENO, line + '\n'));
        return socket;
    }
    const std::string cause(text::trim(complaint));
    return fail(Error::Code::System,
                "the daemon could not start: " + (cause.empty() ? "see " + places.logFile() : cause));
}

/// A manager that is seen from a container has no pid there, and would mistake ours for another process.
bool hasUserManager(const std::string& runtimeFolder)
{
    const auto socket = sys::connectUnix(runtimeFolder + "/systemd/private");
    if (!socket)
        return false;
    const auto manager = sys::peerCredentials(socket->get());
    return manager && manager->pid != 0 && manager->uid == ::geteuid();
}

/// The daemon's command as a unit of the user's systemd, which delegates a cgroup v2 subtree to it.
std::optional<sys::SpawnOptions> asUserUnit(const std::vector<std::string>& daemon)
{
    const std::string runtimeFolder = sys::valueOf(sys::currentEnvironment(), "XDG_RUNTIME_DIR");
    const auto systemdRun = sys::findProgram("systemd-run", systemPrograms);
    // Whether systemd-run expands variables in a command depends on its version.
    const bool plain = std::ranges::none_of(daemon, [](const auto& word) { return word.contains('$'); });
    if (!runtimeFolder.starts_with('/') || !systemdRun || !plain || !hasUserManager(runtimeFolder))
        return std::nullopt;

    sys::SpawnOptions options;
    options.argv = {*systemdRun,
                    "--user",
                    "--scope",
                    "--quiet",
                    "--collect",
                    "--property=Delegate=yes",
                    "--description=Paddock's daemon",
                    "--unit=paddockd-" + sys::randomHex(4),
                    "--"};
    options.argv.insert(options.argv.end(), daemon.begin(), daemon.end());
    options.environment["XDG_RUNTIME_DIR"] = runtimeFolder;
    return options;
}

/// systemd stops a user's units when their last login session is empty, which would end the agents of
/// someone who logs out of ssh. So one process stays in the session, waiting for the daemon's lock.
void holdLoginSession(const sys::Places& places)
{
    const auto setsid = sys::findProgram("setsid", systemPrograms);
    const auto flock = sys::findProgram("flock", systemPrograms);
    if (!setsid || !flock || !sys::readFile("/proc/self/cgroup").value_or("").contains("/session-"))
        return;
    if (auto holder = sys::spawn({.argv = {*setsid, "--fork", *flock, places.lockFile(), "/bin/true"}}))
        holder->wait();
}

} // namespace

Result<sys::UniqueFd> connectOrStartDaemon(const sys::Places& places)
{
    if (auto socket = sys::connectUnix(places.apiSocket()))
        return socket;

    // The daemon gets none of the caller's environment: each start brings its own.
    const std::string program = TRY(sys::siblingProgram("paddockd"));
    const std::vector<std::string> daemon{program,       "--background", "--config",
                                          places.config, "--state",      places.state};
    if (auto unit = asUserUnit(daemon)) {
        if (auto socket = startAndConnect(places, std::move(*unit))) {
            holdLoginSession(places);
            return socket;
        }
    }
    return startAndConnect(places, {.argv = daemon});
}

} // namespace paddock::client
