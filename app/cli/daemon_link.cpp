#include "app/cli/daemon_link.h"

#include "app/cli/output.h"
#include "core/api/client/launcher.h"
#include "core/api/types/release.h"
#include "core/api/types/sandbox_methods.h"
#include "core/base/sys/files.h"

#include <utility>

namespace paddock::cli {

Result<sys::Places> ownPlaces()
{
    return sys::Places::from(sys::currentEnvironment());
}

void sayIfOutdated(const api::DaemonStatus::Reply& status)
{
    const std::string& version = status.version;
    const bool earlier = api::isEarlierRelease(version);
    if (!earlier && !status.replaced)
        return;
    const std::string cause =
        earlier ? "the daemon is still " + version + ", and this is " + std::string(api::release())
                : "the daemon is still that of an earlier installation";
    say(cause +
        (status.running == 0
             ? "; no sandbox runs, so run `paddock daemon stop` to finish the upgrade"
             : "; its sandboxes go on, and when they are done, `paddock daemon stop` finishes the upgrade"));
}

Result<client::Connection> connectDaemon()
{
    const auto places = TRY(ownPlaces());
    client::Connection daemon(TRY(client::connectOrStartDaemon(places)));
    // Not waited for: the answer comes ahead of that to the command's own call.
    static bool asked = false;
    if (!std::exchange(asked, true))
        TRY(daemon.post(api::DaemonStatus{}, [](const Result<api::DaemonStatus::Reply>& status) {
            if (status)
                sayIfOutdated(*status);
        }));
    return daemon;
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
