#pragma once

#include "core/api/server/peer.h"
#include "core/base/loop/fd_watch.h"
#include "core/supervisor/backend/keeper.h"
#include "core/supervisor/sandboxes/session.h"

namespace paddock::features {

/// The end of a command's output, which its owner has yet to read. While the sandbox runs, its runner has
/// that for the next daemon. After that a keeper of its own does, for as long as this lives.
class UnreadOutput : public QObject {
public:
    /// Says whether the daemon is making way for another.
    using Leaving = std::shared_ptr<const bool>;

    /// `owner` is a pidfd of the peer.
    UnreadOutput(rpc::Peer& peer, sys::UniqueFd owner, const session::Session& session,
                 std::string socketPath, Leaving leaving);
    /// What the last daemon left. `onOwnerGone` may destroy it.
    UnreadOutput(std::shared_ptr<backend::Keeper> keeper, Leaving leaving, std::function<void()> onOwnerGone);
    ~UnreadOutput() override;

    /// The piece counts as unread while the result lives.
    std::shared_ptr<void> add(const session::Chunk& chunk);
    void noteRunEnded();
    void setExit(const session::Exit& exit);

    /// What is kept, besides the pieces.
    struct End {
        bool hasTerminal = false;
        std::uint64_t input = 0;
        session::Exit exit;
    };
    const End& end() const { return m_end; }
    /// Those that the last daemon left.
    const std::vector<runner::Output>& pieces() const { return m_recalled; }

private:
    void keepIfNeeded();
    void takeEnd(const session::Exit& exit);

    QPointer<rpc::Peer> m_peer;
    QPointer<const session::Session> m_session;
    sys::UniqueFd m_owner;
    loop::FdWatch m_ownerGone;
    std::string m_socketPath;
    Leaving m_leaving;
    std::deque<std::weak_ptr<const session::Chunk>> m_unsent;
    std::vector<runner::Output> m_recalled;
    End m_end;
    bool m_lacksCopy = false; ///< The runner has gone, and no keeper has been tried.
    std::shared_ptr<backend::Keeper> m_keeper;
};

} // namespace paddock::features
