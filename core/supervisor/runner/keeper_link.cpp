#include "core/supervisor/runner/keeper_link.h"

#include "core/base/sys/sockets.h"

#include <array>

namespace paddock::runner {

template <typename Request>
Result<typename Request::Answer> KeeperLink::ask(const Request& request)
{
    constexpr std::size_t longestAnswer = 1 << 20;
    auto sockets = TRY(sys::makeSocketPair());
    {
        const std::scoped_lock lock(m_sending);
        TRY(m_channel.send(wire::Kind::Keeper, codec::encode(keeper::FromRunner(request)),
                           std::array{sockets.second.get()}));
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

std::string KeeperLink::findRoots(std::uint32_t hash)
{
    return ask(keeper::FindRoots{hash}).value_or("");
}

} // namespace paddock::runner
