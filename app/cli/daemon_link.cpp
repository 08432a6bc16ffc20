#include "app/cli/daemon_link.h"

#include "core/client/launcher.h"
#include "core/sys/files.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {

Result<sys::Places> ownPlaces()
{
    return sys::Places::from(sys::currentEnvironment());
}

Result<client::Connection> connectDaemon()
{
    const auto places = TRY(ownPlaces());
    return client::Connection(TRY(client::connectOrStartDaemon(places)));
}

Result<Json> callDaemon(std::string_view method, Json params)
{
    return TRY(connectDaemon()).call(method, std::move(params));
}

Result<Json> ownContext()
{
    const auto folder = sys::realPath(".");
    if (!folder)
        return fail(Error::Code::Invalid,
                    "the current folder no longer exists; change to your project's folder and try again");
    const mode_t mask = ::umask(0);
    ::umask(mask);
    return Json{{"cwd", *folder}, {"env", sys::currentEnvironment()}, {"umask", mask}};
}

} // namespace paddock::cli
