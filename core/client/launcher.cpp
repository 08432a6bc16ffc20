#include "core/client/launcher.h"

#include "core/sys/files.h"
#include "core/sys/sockets.h"
#include "core/text/words.h"

#include <poll.h>

namespace paddock::client {

Result<sys::UniqueFd> connectOrStartDaemon(const sys::Places& places)
{
    if (auto socket = sys::connectUnix(places.apiSocket()))
        return socket;

    // The daemon gets none of the caller's environment: each start brings its own. With --background
    // it closes its standard error once some daemon listens, having written there why if none can.
    auto report = TRY(sys::makePipe());
    sys::SpawnOptions options{.fds = {-1, -1, report.write.get()}, .newSession = true};
    options.argv = {"", "--background", "--config", places.config, "--state", places.state};
    options.argv[0] = TRY(sys::siblingProgram("paddockd"));
    auto starter = TRY(sys::spawn(options));
    report.write.reset();

    if (!sys::waitFor(report.read.get(), POLLIN, 15000))
        return fail(Error::Code::System, "the daemon did not start in time; see " + places.logFile());
    const auto complaint = TRY(sys::readAll(report.read.get(), 65536));
    starter.wait();
    auto socket = sys::connectUnix(places.apiSocket());
    if (socket)
        return socket;
    const std::string cause(text::trim(complaint));
    return fail(Error::Code::System,
                "the daemon could not start: " + (cause.empty() ? "see " + places.logFile() : cause));
}

} // namespace paddock::client
