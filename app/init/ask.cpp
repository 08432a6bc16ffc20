#include "app/init/ask.h"

#include "core/base/sys/sockets.h"
#include "core/isolation/wire/ask_frames.h"

#include <array>
#include <climits>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

namespace paddock::init {
namespace {

namespace ask = wire::ask;

Result<sys::UniqueFd> connectToDaemon()
{
    sockaddr_un address{.sun_family = AF_UNIX};
    (std::string("/run/paddock/") + ask::socketName).copy(address.sun_path, sizeof address.sun_path - 1);
    auto socket = TRY(sys::ownFd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "making a socket"));
    TRY(check(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              "this works only inside a Paddock sandbox; connecting to", address.sun_path));
    return socket;
}

/// A failure is left for reading to find, since the daemon may have answered before it hung up.
void sendToDaemon(int socket, ask::Type type, std::string_view payload)
{
    const std::string frame = ask::encode(type, payload);
    for (std::string_view rest = frame; !rest.empty();) {
        const auto sent = sys::sendWithFds(socket, rest, {});
        if (!sent)
            return;
        rest.remove_prefix(*sent);
    }
}

Result<std::string> packArguments(std::span<char*> arguments)
{
    std::array<char, PATH_MAX> folder{};
    std::string packed = ::getcwd(folder.data(), folder.size()) ? folder.data() : "/";
    packed += '\0';
    for (const char* argument : arguments)
        packed.append(argument).push_back('\0');
    if (packed.size() > ask::largestFrame)
        return fail(Error::Code::Limit, "the arguments are longer than 64 KB; shorten them");
    return packed;
}

Result<int> converse(std::span<char*> arguments, bool quiet)
{
    const std::string packed = TRY(packArguments(arguments));
    const auto socket = TRY(connectToDaemon());
    sendToDaemon(socket.get(), ask::Type::Arguments, packed);

    std::array<pollfd, 2> watched{{{socket.get(), POLLIN, 0}, {-1, POLLIN, 0}}};
    std::string buffer(ask::largestFrame, '\0');
    const auto readFrom = [&](int fd) {
        const auto count = sys::retry([&] { return ::read(fd, buffer.data(), buffer.size()); });
        return std::string_view(buffer).substr(0, count > 0 ? static_cast<std::size_t>(count) : 0);
    };
    for (std::string inbox;;) {
        TRY(check(sys::retry([&] { return ::poll(watched.data(), watched.size(), -1); }), "waiting"));
        if (watched[1].revents != 0) {
            const auto input = readFrom(STDIN_FILENO);
            sendToDaemon(socket.get(), ask::Type::Input, input);
            watched[1].fd = input.empty() ? -1 : STDIN_FILENO;
        }
        if (watched[0].revents == 0)
            continue;
        const auto received = readFrom(socket.get());
        if (received.empty())
            return fail(Error::Code::State, "Paddock hung up without an answer");
        inbox += received;
        while (const auto frame = ask::take(inbox)) {
            if (frame->type == ask::Type::Exit)
                return static_cast<unsigned char>(frame->payload[0]);
            if (frame->type == ask::Type::WantInput)
                watched[1].fd = STDIN_FILENO;
            else if (!quiet)
                TRY(sys::writeAll(frame->type == ask::Type::Output ? STDOUT_FILENO : STDERR_FILENO,
                                  frame->payload));
        }
    }
}

} // namespace

int runAsk(std::span<char*> arguments)
{
    // An agent's hook acts on what a report prints and returns, so that never fails.
    const bool isReport = !arguments.empty() && std::string_view(arguments.front()) == "report";
    const auto status = converse(arguments, isReport);
    if (isReport)
        return 0;
    if (!status)
        ignore(sys::writeAll(STDERR_FILENO, "paddock-ask: " + status.error().message() + '\n'));
    return status.value_or(125);
}

} // namespace paddock::init
