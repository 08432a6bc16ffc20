#include "core/isolation/namespaces/helper_link.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/namespaces/helper_modes.h"
#include "core/isolation/wire/containers.h"

#include <atomic>

namespace paddock::boot {
namespace {

constexpr int helperPatienceMs = 30000;

Result<HelperLink> awaitHello(sys::Child process, sys::UniqueFd socket)
{
    HelperLink link{std::move(process), {std::move(socket), wire::replyLimit}, {}};
    auto hello = TRY(link.receive());
    if (TRY(hello.as<wire::Hello>()).version != wire::protocolVersion)
        return fail(Error::Code::Unsupported,
                    "paddock-helper is from another release than the daemon; when your sandboxes are done, "
                    "run `paddock daemon stop`, and if you have used installers/system.sh, run that again");
    hello.fds.resize(2);
    link.users = std::move(hello.fds[0]);
    link.cgroup = std::move(hello.fds[1]);
    return link;
}

Result<HelperLink> startHelper(const std::string& program, const std::string& mode)
{
    auto sockets = TRY(sys::makeSocketPair());
    // One that clears containers' files away may start while a client waits for the daemon's stream to close.
    const int errors = mode == wire::subordinateIdsMode ? -1 : 2;
    auto process = TRY(sys::spawn({.argv = {program, mode}, .fds = {-1, -1, errors, sockets.second.get()}}));
    sockets.second.reset();
    return awaitHello(std::move(process), std::move(sockets.first));
}

} // namespace

Result<HelperLink> startOwnHelper(const std::string& mode)
{
    // AppArmor allows user namespaces only to the installed copy. It logs each refusal, so the copy that
    // worked is tried first from then on.
    static std::atomic<bool> needsInstalled = false;
    if (needsInstalled && sys::exists(wire::installedHelper))
        return startHelper(wire::installedHelper, mode);
    auto link = startHelper(TRY(sys::siblingProgram("paddock-helper")), mode);
    if (link || link.error().code() != Error::Code::Unsupported || !sys::exists(wire::installedHelper))
        return link;
    link = startHelper(wire::installedHelper, mode);
    needsInstalled = link.has_value();
    return link;
}

Result<HelperLink> HelperLink::rootless()
{
    return startOwnHelper("--rootless");
}

Result<HelperLink> HelperLink::service()
{
    auto socket = sys::connectUnix(wire::serviceSocket);
    if (!socket && socket.error().errnum() == EACCES)
        return fail(
            Error::Code::Unsupported,
            "Paddock's system service serves only the group paddock; run `sudo adduser $USER paddock`, "
            "log in again, and run `paddock daemon stop`");
    if (!socket)
        return fail(socket.error());
    if (TRY(sys::peerCredentials(socket->get())).uid != 0)
        return fail(Error::Code::Protocol, std::string(wire::serviceSocket) + " does not belong to root");
    return awaitHello({}, std::move(*socket));
}

Result<HelperLink> HelperLink::any()
{
    auto link = rootless();
    if (!link && link.error().code() == Error::Code::Unsupported && sys::exists(wire::serviceSocket))
        return service();
    return link;
}

Result<wire::Message> HelperLink::receive()
{
    auto message = channel.receive(helperPatienceMs);
    if (!message)
        return fail(message.error().during("talking to paddock-helper"));
    if (message->kind == wire::Kind::Failed)
        return fail(TRY(message->as<wire::Failed>()).error());
    return message;
}

} // namespace paddock::boot
