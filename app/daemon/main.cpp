#include "app/daemon/daemon.h"

#include "core/api/server/openrpc.h"
#include "core/api/types/error_data.h"
#include "core/base/loop/boundary.h"
#include "core/base/sys/core_dumps.h"
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/policy/model/schema.h"

#include <QCoreApplication>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

namespace paddock::daemon {
namespace {

constexpr off_t largestLog = 1 << 20;

struct Arguments {
    sys::Places places;
    bool background = false;
};

Result<Arguments> parseArguments(const std::vector<std::string>& words)
{
    Arguments arguments{sys::Places::from(sys::currentEnvironment()).value_or(sys::Places{})};
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (*word == "--background")
            arguments.background = true;
        else if (*word == "--config" && word + 1 != words.end())
            arguments.places.config = *++word;
        else if (*word == "--state" && word + 1 != words.end())
            arguments.places.state = *++word;
        else
            return fail(Error::Code::Invalid,
                        "usage: paddockd [--background] [--config FOLDER --state FOLDER]\n"
                        "Paddock's daemon. Any paddock command starts it when it is needed.");
    }
    if (!arguments.places.state.starts_with('/') || !arguments.places.config.starts_with('/'))
        return fail(Error::Code::Invalid, "HOME is not set; set it, or PADDOCK_HOME, to a folder of yours");
    return arguments;
}

/// Empty if another daemon serves these places. One that is still starting or stopping is waited for.
Result<sys::UniqueFd> takeLock(const sys::Places& places, const std::string& path, int flags)
{
    auto lock = TRY(sys::openAt(AT_FDCWD, path, flags, 0600));
    for (int attempt = 0; attempt < 1200; ++attempt, ::usleep(10000)) {
        // NFS cannot lock a folder.
        if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ||
            (errno != EWOULDBLOCK && (flags & O_DIRECTORY) != 0))
            return lock;
        if (sys::connectUnix(places.apiSocket()))
            return sys::UniqueFd();
    }
    return fail(Error::Code::State, "another daemon holds " + path +
                                        " but does not answer; try again in a moment, or end that paddockd");
}

Result<> claimStateFolder(const sys::Places& places)
{
    TRY(sys::makeFolders(places.run()));
    const auto status = TRY(sys::statAt(AT_FDCWD, places.state + "/."));
    if (status.st_uid != ::geteuid())
        return fail(Error::Code::Invalid,
                    places.state + " belongs to another user; set HOME or PADDOCK_HOME to a folder of yours");
    return check(::chmod(places.state.c_str(), 0700), "protecting", places.state);
}

/// Prints the OpenRPC description of the API, or the JSON Schema of paddock.toml.
Result<> describe(std::string_view what)
{
    if (what != "api" && what != "policy")
        return fail(Error::Code::Invalid, "usage: paddockd --describe api|policy");
    const Json described =
        what == "api" ? rpc::describeApi(api::typeOf<api::ErrorData>()) : policy::jsonSchema();
    return check(std::puts(text::encodeJson(described).c_str()), "printing the description");
}

Result<> run(int argc, char** argv)
{
    if (argc == 3 && std::string_view(argv[1]) == "--describe")
        return describe(argv[2]);
    const Arguments arguments = TRY(parseArguments({argv + 1, argv + argc}));
    const sys::Places& places = arguments.places;
    ::umask(022);
    sys::leaveNoCoreDump();
    if (arguments.background) {
        const auto parent = TRY(sys::openPidFd(::getpid()));
        const pid_t child = ::fork();
        if (child != 0)
            return check(child, "forking");
        ::setsid();
        // The daemon can use a delegated cgroup only if it is alone in it.
        sys::waitFor(parent.get(), POLLIN, 5000);
    }
    TRY(claimStateFolder(places));
    // The folder's lock outlasts the deletion of run/, which its daemon notices and stops.
    const auto folderLock = TRY(takeLock(places, places.state, O_RDONLY | O_DIRECTORY));
    const auto lock =
        folderLock ? TRY(takeLock(places, places.lockFile(), O_RDWR | O_CREAT)) : sys::UniqueFd();
    if (!lock)
        return arguments.background ? Result<>{} : fail(Error::Code::State, "a daemon is already running");

    sys::UniqueFd log;
    if (arguments.background) {
        const bool large =
            sys::statAt(AT_FDCWD, places.logFile()).value_or((struct stat){}).st_size > largestLog;
        log = TRY(sys::openAt(AT_FDCWD, places.logFile(),
                              O_WRONLY | O_CREAT | O_APPEND | (large ? O_TRUNC : 0), 0600));
    }
    ::setenv("LC_ALL", "C.UTF-8", 1);
    ::setenv("QT_NO_GLIB", "1", 1);
    const loop::Application application(argc, argv);
    // Whoever started the daemon waits for its standard error to close.
    return serve(places, [&] { return log && ::dup2(log.get(), STDERR_FILENO) >= 0; });
}

} // namespace
} // namespace paddock::daemon

int main(int argc, char** argv)
{
    const auto served = paddock::daemon::run(argc, argv);
    if (!served)
        std::fprintf(stderr, "%s\n", served.error().message().c_str());
    return served ? 0 : 1;
}
