#include "core/supervisor/runner/keeper_link.h"

#include "core/base/sys/sockets.h"

namespace paddock::runner {

template <typename Request>
Result<typename Request::Answer> KeeperLink::ask(const Request& request, std::vector<int> fds)
{
    constexpr std::size_t longestAnswer = 1 << 20;
    auto sockets = TRY(sys::makeSocketPair());
    fds.insert(fds.begin(), sockets.second.get());
    {
        const std::scoped_lock lock(m_sending);
        TRY(m_channel.send(wire::Kind::Keeper, codec::encode(keeper::FromRunner(request)), fds));
    }
    sockets.second.reset();
    return codec::decode<typename Request::Answer>(TRY(sys::readAll(sockets.first.get(), longestAnswer)));
}

Result<sys::RawAddresses> KeeperLink::lookUp(const std::string& name)
{
    auto answer = ask(keeper::LookUp{name});
    if (!answer)
        return fail(answer.error().during("looking up", name));
    return std::move(*answer);
}

Result<std::string> KeeperLink::lookUpRecords(const std::string& name, std::uint16_t type)
{
    return TRY(ask(keeper::LookUpRecords{name, type}));
}

std::string KeeperLink::findRoots(std::uint32_t hash)
{
    return ask(keeper::FindRoots{hash}).value_or("");
}

int KeeperLink::connect(int socket, const sockaddr* address, socklen_t size)
{
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(address);
    const auto answer = ask(keeper::Connect{{bytes, bytes + size}}, {socket});
    if (answer)
        return *answer;
    return answer.error().errnum() != 0 ? answer.error().errnum() : EIO;
}

} // namespace paddock::runner
