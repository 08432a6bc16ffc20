#include "core/isolation/keeper/errands.h"

#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <thread>

namespace paddock::keeper {
namespace {

constexpr int mostErrands = 32;
constexpr int mostRootsWithOneHash = 10;

LookUp::Answer answerTo(const LookUp& request, const std::string& /*rootsFolder*/)
{
    if (request.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.:") != std::string::npos)
        return fail(Error::Code::Invalid, "that is not a host's name");
    return sys::lookUpHost(request.name);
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
    const std::string bytes =
        std::visit([&](const auto& asked) { return codec::encode(answerTo(asked, rootsFolder)); }, request);
    ignore(sys::sendWithFds(socket, bytes, {}));
}

} // namespace

Result<> runErrand(wire::Message message, const std::string& rootsFolder)
{
    static std::atomic<int> underWay = 0;
    auto request = TRY(codec::decode<FromRunner>(message.payload, codec::Nul::Refused));
    if (message.fds.size() != 1)
        return fail(Error::Code::Protocol, "the runner asked without a socket for the answer");
    if (underWay >= mostErrands)
        return {};
    ++underWay;
    const auto started = sys::catching([&] {
        std::thread([request = std::move(request), socket = std::move(message.fds[0]), rootsFolder] {
            ignore(sys::catching([&] { answerOn(socket.get(), request, rootsFolder); }));
            --underWay;
        }).detach();
    });
    if (!started)
        --underWay;
    return {};
}

} // namespace paddock::keeper
