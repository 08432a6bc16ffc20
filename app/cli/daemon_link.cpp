#include "app/cli/daemon_link.h"

#include "app/cli/output.h"
#include "core/api/client/launcher.h"
#include "core/api/client/succession.h"
#include "core/api/types/release.h"
#include "core/api/types/sandbox_methods.h"
#include "core/base/sys/files.h"

#include <chrono>
#include <thread>
#include <utility>

namespace paddock::cli {

Result<sys::Places> ownPlaces()
{
    return sys::Places::from(sys::currentEnvironment());
}

void sayOutdated(const api::DaemonStatus::Reply& status, const std::string& advice)
{
    say((api::isEarlierRelease(status.version)
             ? "the daemon is still " + status.version + ", and this is " + std::string(api::release())
             : "the daemon is still that of an earlier installation") +
        "; " + advice);
}

Result<client::Connection> connectDaemon()
{
    const auto places = TRY(ownPlaces());
    client::Connection daemon(TRY(client::connectOrStartDaemon(places)));
    static bool asked = false;
    if (std::exchange(asked, true))
        return daemon;
    const auto status = daemon.call(api::DaemonStatus{});
    // Another client may be restarting it just now.
    if (!status && status.error().errnum() == EPIPE)
        return client::Connection(TRY(client::connectOrStartDaemon(places)));
    if (!status)
        return daemon;
    if (const auto hindrance = TRY(client::finishUpgrade(places, daemon, *status)))
        sayOutdated(*status, *hindrance);
    return daemon;
}

Result<> acrossDaemons(client::Connection& daemon, const std::function<Result<>()>& follow)
{
    for (;;) {
        const auto began = std::chrono::steady_clock::now();
        auto followed = follow();
        if (followed || followed.error().errnum() != EPIPE)
            return followed;
        // A daemon that dies of what this client asks is not started as fast as can be.
        std::this_thread::sleep_until(began + std::chrono::milliseconds(200));
        daemon = TRY(client::reconnect(TRY(ownPlaces())));
    }
}

Result<std::vector<std::string>> sandboxesHere()
{
    const auto here = TRY(sys::realPath("."));
    std::map<std::string, std::vector<std::string>> byProject;
    for (const auto& sandbox : TRY(callDaemon(api::SandboxList{})))
        if (sandbox.pool.empty() && sys::isWithin(here, sandbox.project))
            byProject[sandbox.project].push_back(sandbox.name);
    return byProject.empty() ? std::vector<std::string>() : byProject.rbegin()->second;
}

Result<api::Context> ownContext()
{
    const auto folder = sys::realPath(".");
    if (!folder)
        return fail(Error::Code::Invalid,
                    "the current folder no longer exists; change to your project's folder and try again");
    const mode_t mask = ::umask(0);
    ::umask(mask);
    return api::Context{*folder, sys::currentEnvironment(), mask};
}

} // namespace paddock::cli
