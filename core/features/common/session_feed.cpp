#include "core/features/common/session_feed.h"

#include "core/api/types/session.h"

#include <csignal>

namespace paddock::features {

using session::Session;

api::Exit exitOf(const session::Exit& exit)
{
    api::Outcome outcome{.exitCode = exit.code, .durationMs = exit.duration.count()};
    outcome.denials = exit.denials;
    if (exit.cause)
        outcome.error = {*exit.cause, exit.errorMessage};
    return {std::move(outcome), exit.kept, exit.recoverable, static_cast<std::int64_t>(exit.changes)};
}

SessionFeed::SessionFeed(rpc::Peer& peer, std::shared_ptr<Session> session, Role role)
    : QObject(&peer), m_peer(peer), m_session(std::move(session)), m_role(role)
{
    const Session* source = m_session.get();
    connect(source, &Session::output, this, &SessionFeed::onOutput);
    connect(source, &Session::stopped, this, [this] { m_peer.notify(api::SessionStopped{m_session->id()}); });
    connect(source, &Session::wantsKeys, this, [this] { m_peer.notify(api::SessionKeys{m_session->id()}); });
    connect(source, &Session::notice, this, [this](const std::string& message) {
        if (!m_peer.isCongested())
            m_peer.notify(api::SessionNotice{m_session->id(), message});
    });
    connect(source, &Session::offersClipboard, this, [this](const std::string& text) {
        if (!m_peer.isCongested())
            m_peer.notify(api::SessionClipboard{m_session->id(), text});
    });
    connect(source, &Session::resized, this, [this](session::Size size) {
        if (!m_behind)
            m_peer.notify(api::SessionResized{m_session->id(), size.rows, size.cols});
    });
    connect(source, &Session::finished, this, [this] {
        catchUp();
        m_peer.notify(api::SessionExit{m_session->id(), exitOf(*m_session->exit())});
        deleteLater();
    });
    connect(&peer, &rpc::Peer::drained, this, &SessionFeed::catchUp);
}

SessionFeed::~SessionFeed()
{
    if (m_role != Role::Owner)
        return;
    m_session->setPaused(false);
    if (!m_detached) {
        m_session->close(session::Stream::Stdin);
        m_session->signal(SIGHUP);
    }
}

void SessionFeeds::attach(rpc::Peer& peer, const std::shared_ptr<Session>& session, SessionFeed::Role role)
{
    detach(peer, session->id());
    m_feeds.replace(peer, new SessionFeed(peer, session, role), session->id());
}

void SessionFeeds::detach(const rpc::Peer& peer, const std::string& session)
{
    if (SessionFeed* feed = m_feeds.find(peer, session)) {
        feed->m_detached = true;
        delete feed;
    }
}

void SessionFeed::onOutput(session::Stream stream, const std::string& bytes)
{
    if (m_behind)
        return;
    const auto name = stream == session::Stream::Terminal ? api::OutputStream::Terminal
                      : stream == session::Stream::Stdout ? api::OutputStream::Stdout
                                                          : api::OutputStream::Stderr;
    m_peer.notify(api::SessionOutput{m_session->id(), name, {bytes}});
    if (m_peer.isCongested() && m_role == Role::Owner)
        m_session->setPaused(true);
    else if (m_peer.isCongested())
        m_behind = true;
}

void SessionFeed::catchUp()
{
    if (m_role == Role::Owner)
        m_session->setPaused(false);
    if (!std::exchange(m_behind, false))
        return;
    if (const auto* screen = m_session->screen())
        m_peer.notify(
            api::SessionRepaint{m_session->id(), {screen->rows(), screen->cols(), {screen->repaint()}}});
    else
        m_peer.notify(api::SessionNotice{
            m_session->id(), "output may have been left out here, because it was not read quickly enough"});
}

} // namespace paddock::features
