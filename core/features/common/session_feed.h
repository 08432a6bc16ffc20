#pragma once

#include "core/api/server/router.h"
#include "core/api/types/sandbox.h"
#include "core/api/types/session.h"
#include "core/features/common/per_peer.h"
#include "core/supervisor/sandboxes/session.h"

namespace paddock::supervisor {
class Registry;
struct Services;
} // namespace paddock::supervisor

namespace paddock::features {

class UnreadOutput;

api::Exit exitOf(const session::Exit& exit);

/// Passes a session's output to one client, and goes with that client or when the command has ended.
class SessionFeed : public QObject {
    Q_OBJECT

public:
    /// An owner gets every byte, so the command waits for it. A viewer that falls behind is repainted.
    enum class Role { Owner, Viewer };

    SessionFeed(rpc::Peer& peer, std::shared_ptr<session::Session> session, Role role);
    /// An owner that goes without detaching hangs up on the command.
    ~SessionFeed() override;

private:
    friend class SessionFeeds;

    void onOutput(const session::Chunk& chunk);
    void catchUp();
    void onFinished();

    rpc::Peer& m_peer;
    std::shared_ptr<session::Session> m_session;
    Role m_role;
    std::optional<std::uint64_t> m_next; ///< For an owner that has come back: the first byte that it lacks.
    std::shared_ptr<void> m_ownerNote;
    std::shared_ptr<UnreadOutput> m_unread;
    bool m_behind = false;
    bool m_repainting = false;
    bool m_detached = false;
};

/// Each client has at most one feed of a session.
class SessionFeeds {
public:
    SessionFeeds(supervisor::Services& services, const supervisor::Registry& registry);

    void attach(rpc::Peer& peer, const std::shared_ptr<session::Session>& session, SessionFeed::Role role);
    /// For an owner that an earlier daemon had sent the first `received` bytes.
    void resume(rpc::Peer& peer, const std::shared_ptr<session::Session>& session, std::uint64_t received);
    void detach(const rpc::Peer& peer, const std::string& session);

    /// For an owner that comes back after the sandbox has ended. If an earlier daemon has left the rest of
    /// the output, this answers `call` and sends that.
    bool resumeEnded(const rpc::CallOf<api::SessionAttach>& call);
    /// From now on, output that owners have yet to read stays for the next daemon.
    void leaveUnread() { *m_leaving = true; }

private:
    const supervisor::Services& m_services;
    const supervisor::Registry& m_registry;
    std::shared_ptr<bool> m_leaving = std::make_shared<bool>(false);
    std::map<std::string, std::shared_ptr<UnreadOutput>> m_leftUnread; ///< By session.
    PerPeer<SessionFeed> m_feeds;
};

} // namespace paddock::features
