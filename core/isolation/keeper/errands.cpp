#include "core/isolation/keeper/errands.h"

#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <netinet/in.h>
#include <thread>

namespace paddock::keeper {
namespace {

constexpr int mostErrands = 32;
constexpr int mostRootsWithOneHash = 10;

Result<> checkName(const std::string& name)
{
    if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.:") != std::string::npos)
        return fail(Error::Code::Invalid, "that is not a host's name");
    return {};
}

LookUp::Answer answerTo(const LookUp& request)
{
    TRY(checkName(request.name));
    return sys::lookUpHost(request.name);
}

LookUpRecords::Answer answerTo(const LookUpRecords& request)
{
    TRY(checkName(request.name));
    return sys::lookUpRecords(request.name, request.type);
}

FindRoots::Answer answerTo(const FindRoots& request, const std::string& rootsFolder)
{
    std::string pem;
    for (int number = 0; number < mostRootsWithOneHash; ++number) {
        std::array<char, 32> name{};
        std::snprintf(name.data(), name.size(), "/%08x.%d", request.hash, number);
        const auto file = sys::readFile(rootsFolder + name.data());
        if (!file)
            break;
        // An administrator may have put a key into the same file.
        constexpr std::string_view end = "-----END CERTIFICATE-----";
        for (std::size_t at = 0; (at = file->find("-----BEGIN CERTIFICATE-----", at)) != std::string::npos;) {
            const auto stop = file->find(end, at);
            if (stop == std::string::npos)
                break;
            pem += file->substr(at, stop + end.size() - at) + '\n';
            at = stop;
        }
    }
    return pem;
}

void answerOn(int socket, const FromRunner& request, const std::string& rootsFolder)
{
    const auto* lookUp = std::get_if<LookUp>(&request);
    const auto* records = std::get_if<LookUpRecords>(&request);
    const std::string bytes = lookUp    ? codec::encode(answerTo(*lookUp))
                              : records ? codec::encode(answerTo(*records))
                                        : codec::encode(answerTo(std::get<FindRoots>(request), rootsFolder));
    ignore(sys::sendWithFds(socket, bytes, {}));
}

/// A sandbox has a loopback of its own, on which the same numbers mean nothing.
bool isInOtherNetwork(int socket)
{
    const auto networkOf = [](int fd) {
        std::uint64_t cookie = 0;
        socklen_t size = sizeof cookie;
        ::getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &size);
        return cookie;
    };
    const sys::UniqueFd own(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    return networkOf(own.get()) != 0 && networkOf(socket) != 0 && networkOf(own.get()) != networkOf(socket);
}

/// The kernel takes an address of zeros for loopback too.
bool leadsToLoopback(const in_addr& address)
{
    return address.s_addr == INADDR_ANY || ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool leadsToLoopback(const in6_addr& address)
{
    if (IN6_IS_ADDR_V4MAPPED(&address))
        return leadsToLoopback(in_addr{address.s6_addr32[3]});
    return IN6_IS_ADDR_UNSPECIFIED(&address) || IN6_IS_ADDR_LOOPBACK(&address);
}

Connect::Answer connectFor(int socket, const Connect& request, const std::vector<std::uint16_t>& forbidden)
{
    const auto connectTo = [&](const auto& whole, const auto& host, in_port_t port) {
        if (leadsToLoopback(host) && std::ranges::count(forbidden, ntohs(port)) > 0 &&
            !isInOtherNetwork(socket))
            return EACCES;
        ignore(sys::setNonBlocking(socket));
        return ::connect(socket, reinterpret_cast<const sockaddr*>(&whole), sizeof whole) == 0 ? 0 : errno;
    };
    const auto read = [&](auto& whole) {
        return request.address.size() == sizeof whole &&
               std::memcpy(&whole, request.address.data(), sizeof whole) != nullptr;
    };
    if (sockaddr_in four{}; read(four) && four.sin_family == AF_INET)
        return connectTo(four, four.sin_addr, four.sin_port);
    if (sockaddr_in6 six{}; read(six) && six.sin6_family == AF_INET6 && six.sin6_flowinfo == 0)
        return connectTo(six, six.sin6_addr, six.sin6_port);
    return EAFNOSUPPORT;
}

} // namespace

Result<> runErrand(wire::Message message, const StartRunner& terms)
{
    static std::atomic<int> underWay = 0;
    auto request = TRY(codec::decode<FromRunner>(message.payload, codec::Nul::Refused));
    const auto* connecting = std::get_if<Connect>(&request);
    if (message.fds.size() != (connecting ? 2U : 1U))
        return fail(Error::Code::Protocol, "the runner asked with the wrong descriptors");
    // On this thread, so that none is under way once ForbidPorts has been answered.
    if (connecting) {
        const auto answer =
            codec::encode(connectFor(message.fds[1].get(), *connecting, terms.forbiddenPorts));
        ::send(message.fds[0].get(), answer.data(), answer.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        return {};
    }
    if (underWay >= mostErrands)
        return {};
    ++underWay;
    const auto started = sys::catching([&] {
        std::thread([request = std::move(request), socket = std::move(message.fds[0]),
                     rootsFolder = terms.rootsFolder] {
            ignore(sys::catching([&] { answerOn(socket.get(), request, rootsFolder); }));
            --underWay;
        }).detach();
    });
    if (!started)
        --underWay;
    return {};
}

} // namespace paddock::keeper
