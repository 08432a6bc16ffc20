#include "app/init/engine_relay.h"

#include "app/init/engine_pulls.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/wire/containers.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <poll.h>
#include <string>
#include <unistd.h>

namespace paddock::init {
namespace {

constexpr std::size_t pieceSize = 128 << 10;

/// Empty at the end.
std::string_view readPiece(int from, std::string& buffer)
{
    const auto count = sys::retry([&] { return ::read(from, buffer.data(), buffer.size()); });
    return std::string_view(buffer).substr(0, count > 0 ? static_cast<std::size_t>(count) : 0);
}

/// "POST /v1.41/containers/create?name=x HTTP/1.1" gives "/containers/create?name=x". Clients write a
/// request's head at once, and so it begins a piece.
std::string_view postedPath(std::string_view piece)
{
    constexpr std::string_view method = "POST ";
    if (!piece.starts_with(method))
        return {};
    std::string_view path = piece.substr(method.size(), piece.find(' ', method.size()) - method.size());
    if (path.starts_with("/v"))
        path.remove_prefix(std::min(path.find('/', 1), path.size()));
    return path;
}

Result<sys::UniqueFd> askPodman(const std::string& request)
{
    auto podman = TRY(sys::connectUnix(podmanSocket));
    TRY(sys::writeAll(podman.get(), request + " HTTP/1.0\r\n\r\n"));
    return podman;
}

Result<std::optional<int>> lastExitCode(const std::string& container)
{
    constexpr std::string_view label = R"("containerExitCode":")";
    const auto podman =
        TRY(askPodman("GET /v4.0.0/libpod/events?stream=false&filters=%7B%22event%22:%5B%22died%22%5D,"
                      "%22container%22:%5B%22" +
                      container + "%22%5D%7D"));
    const std::string events = TRY(sys::readAll(podman.get(), 16 << 20));
    const auto found = events.rfind(label);
    return found == std::string::npos ? std::nullopt
                                      : std::optional(std::atoi(&events[found + label.size()]));
}

/// Podman says 0 for every container that it has removed, so `docker run --rm` would never fail.
Result<> answerWaitForRemoval(int client, const std::string& container)
{
    constexpr std::string_view success = R"("StatusCode":0)";
    const auto podman = TRY(askPodman("POST /v1.41/containers/" + container + "/wait?condition=removed"));
    // The client starts the container once it has the head.
    std::string head;
    for (std::string letter(1, '\0');
         !head.ends_with("\r\n\r\n") && !readPiece(podman.get(), letter).empty();)
        head += letter;
    TRY(sys::writeAll(client, head));
    std::string body = TRY(sys::readAll(podman.get(), pieceSize));
    if (const auto found = body.find(success); found != std::string::npos)
        body.replace(found + success.size() - 1, 1, std::to_string(TRY(lastExitCode(container)).value_or(0)));
    return sys::writeAll(client, body);
}

/// Podman would write the word itself into /etc/hosts. The length has to stay.
void fillInHostGateway(std::string& buffer, std::size_t size)
{
    constexpr std::string_view word = R"(:host-gateway")";
    std::string address = std::string(":") + wire::sandboxAddress + '"';
    address.resize(word.size(), ' ');
    const std::string_view piece(buffer.data(), size);
    const auto hosts = piece.find(R"("ExtraHosts":)");
    const auto end = piece.find(']', hosts);
    for (auto at = piece.find(word, hosts); at < end; at = piece.find(word, at))
        std::ranges::copy(address, &buffer[at]);
}

/// With HTTP/1.0 the reply ends when the connection does, and so the client waits for the tidying up too.
Result<> relayUntilClosed(int client, std::string request)
{
    request[request.find('\r') - 1] = '0';
    const auto podman = TRY(sys::connectUnix(podmanSocket));
    TRY(sys::writeAll(podman.get(), request));
    std::string buffer(pieceSize, '\0');
    for (auto piece = readPiece(podman.get(), buffer); !piece.empty();
         piece = readPiece(podman.get(), buffer))
        TRY(sys::writeAll(client, piece));
    return {};
}

/// False if the request is to go to Podman as it is.
bool answerItself(int client, std::string_view request, int podmansPidFd)
{
    constexpr std::string_view folder = "/containers/";
    constexpr std::string_view waiting = "/wait?condition=removed";
    const auto path = postedPath(request);
    if (path.starts_with(folder) && path.substr(folder.size()).ends_with(waiting)) {
        const auto container = path.substr(folder.size(), path.size() - folder.size() - waiting.size());
        ignore(answerWaitForRemoval(client, std::string(container)));
        return true;
    }
    const std::string image = imagePulledBy(path);
    const std::string key = std::to_string(::getpid());
    if (image.empty() || !request.contains("\r\n\r\n") ||
        !runLayersScript(podmansPidFd, {"fetch", key, image}))
        return false;
    ignore(relayUntilClosed(client, std::string(request)));
    runLayersScript(podmansPidFd, {"forget", key});
    return true;
}

/// Podman wants a body for `docker commit`, which newer clients leave out.
Result<> passOn(int podman, std::string_view piece)
{
    constexpr std::string_view empty = "Content-Length: 0\r\n";
    const auto length =
        postedPath(piece).starts_with("/commit?") ? piece.find(empty) : std::string_view::npos;
    if (length == std::string_view::npos)
        return sys::writeAll(podman, piece);
    return sys::writeAll(podman,
                         std::string(piece).replace(length, empty.size(), "Content-Length: 2\r\n") + "{}");
}

void relayRequests(int client, int podman, int podmansPidFd)
{
    std::string buffer(pieceSize, '\0');
    bool isCreating = false;
    for (auto piece = readPiece(client, buffer); !piece.empty(); piece = readPiece(client, buffer)) {
        if (answerItself(client, piece, podmansPidFd)) {
            ::shutdown(client, SHUT_RDWR);
            return;
        }
        if (piece.substr(0, piece.find('\n')).ends_with(" HTTP/1.1\r"))
            isCreating = postedPath(piece).starts_with("/containers/create");
        if (isCreating)
            fillInHostGateway(buffer, piece.size());
        if (!passOn(podman, piece))
            return;
    }
}

void relayReplies(int podman, int client)
{
    std::string buffer(pieceSize, '\0');
    auto piece = readPiece(podman, buffer);
    // That is how a connection ends which was never accepted.
    if (piece.empty() && errno == ECONNRESET)
        sayEngineHasEnded(client);
    while (!piece.empty() && sys::writeAll(client, piece))
        piece = readPiece(podman, buffer);
}

} // namespace

void relayToPodman(sys::UniqueFd client, int podmansPidFd)
{
    const auto podman = sys::connectUnix(podmanSocket);
    const pid_t other = podman ? ::fork() : -1;
    if (other < 0) {
        sayEngineHasEnded(client.get());
    } else if (other == 0) {
        relayRequests(client.get(), podman->get(), podmansPidFd);
        ::shutdown(podman->get(), SHUT_WR);
    } else {
        errno = 0;
        relayReplies(podman->get(), client.get());
        ::shutdown(client.get(), SHUT_RDWR);
    }
}

void sayEngineHasEnded(int client)
{
    // A client takes a reply that comes before its request for a fault of the connection.
    constexpr int requestPatienceMs = 100;
    std::string request(pieceSize, '\0');
    if (sys::waitFor(client, POLLIN, requestPatienceMs))
        ::recv(client, request.data(), request.size(), MSG_DONTWAIT);
    ignore(
        sys::sendWithFds(client,
                         std::string("HTTP/1.0 500 Internal Server Error\r\nContent-Type: text/plain\r\n\r\n"
                                     "the sandbox's Podman has ended; see ") +
                             wire::engineLog + '\n',
                         {}, MSG_DONTWAIT));
}

} // namespace paddock::init
