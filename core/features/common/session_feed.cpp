#include "core/features/common/session_feed.h"

#include "core/api/server/unix_server.h"
#include "core/api/types/session.h"
#include "core/base/loop/unfinished.h"
#include "core/features/common/unread_output.h"
#include "core/supervisor/lifecycle/owners.h"
#include "core/supervisor/sandboxes/registry.h"

#include <QPointer>
#include <algorithm>
#include <csignal>

namespace paddock::features {

using session::Session;

namespace {

/// Leaves out what comes before the byte `next` of the command's output.
void sendOutput(rpc::Peer& peer, const std::string& session, const runner::Output& piece, std::uint64_t next)
{
    const auto name = piece.stream == session::Stream::Terminal ? api::OutputStream::Terminal
                      : piece.stream == session::Stream::Stdout ? api::OutputStream::Stdout
                                                                : api::OutputStream::Stderr;
    if (next < piece.before + piece.bytes.size())
        peer.notify(
            api::SessionOutput{session, name, {piece.bytes.substr(next - std::min(next, piece.before))}});
}

} // namespace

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
    connect(source, &Session::chunk, this, &SessionFeed::onOutput);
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
    connect(source, &Session::finished, this, &SessionFeed::onFinished);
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

SessionFeeds::SessionFeeds(supervisor::Services& services, const supervisor::Registry& registry)
    : m_services(services), m_registry(registry)
{
    for (auto& [session, keeper] : std::exchange(services.survivors.unread, {}))
        m_leftUnread[session] = std::make_shared<UnreadOutput>(
            std::move(keeper), m_leaving, [this, id = session] { m_leftUnread.erase(std::string(id)); });
}

void SessionFeeds::attach(rpc::Peer& peer, const std::shared_ptr<Session>& session, SessionFeed::Role role)
{
    detach(peer, session->id());
    auto* feed = new SessionFeed(peer, session, role);
    m_feeds.replace(peer, feed, session->id());
    auto process = role == SessionFeed::Role::Owner ? rpc::processOf(peer) : sys::UniqueFd();
    if (!process)
        return;
    const auto& sandboxes = m_registry.sandboxes();
    const auto found = std::ranges::find_if(sandboxes, [&](const auto& sandbox) {
        return sandbox->run() && sandbox->run()->findSession(session->id());
    });
    supervisor::Run* const run = found == sandboxes.end() ? nullptr : (*found)->run();
    if (run)
        feed->m_ownerNote = supervisor::noteOwner(*run, session->id(), process.get());
    feed->m_unread = std::make_shared<UnreadOutput>(
        peer, std::move(process), *session, backend::unreadOutputSocket(m_services.places, session->id()),
        m_leaving);
    if (run)
        QObject::connect(run, &supervisor::Run::ended, feed->m_unread.get(), &UnreadOutput::noteRunEnded);
}

bool SessionFeeds::resumeEnded(const rpc::CallOf<api::SessionAttach>& call)
{
    const auto left =
        call->received ? m_leftUnread.extract(call->session) : decltype(m_leftUnread)::node_type();
    if (!left)
        return false;
    const UnreadOutput& unread = *left.mapped();
    rpc::Peer& peer = *call.peer();
    call.reply(
        {.terminal = unread.end().hasTerminal, .input = static_cast<std::int64_t>(unread.end().input)});
    for (const auto& piece : unread.pieces())
        sendOutput(peer, call->session, piece, call->received.value_or(0));
    peer.notify(api::SessionExit{call->session, exitOf(unread.end().exit)});
    peer.holdUntilSent(left.mapped());
    return true;
}

void SessionFeeds::resume(rpc::Peer& peer, const std::shared_ptr<Session>& session, std::uint64_t received)
{
    attach(peer, session, SessionFeed::Role::Owner);
    SessionFeed& feed = *m_feeds.find(peer, session->id());
    feed.m_next = received;
    const bool isOnItsWay = session->awaitsReplay();
    for (const auto& chunk : session->takeBacklog())
        feed.onOutput(chunk);
    // An adopted command may have ended, with its run, before its owner came back.
    if (feed.m_unread && !feed.m_ownerNote)
        feed.m_unread->noteRunEnded();
    feed.m_behind = feed.m_behind || (!isOnItsWay && feed.m_next < session->outputBytes());
    if (session->exit())
        feed.onFinished();
    else if (feed.m_behind)
        feed.catchUp();
}

void SessionFeeds::detach(const rpc::Peer& peer, const std::string& session)
{
    if (SessionFeed* feed = m_feeds.find(peer, session)) {
        feed->m_detached = true;
        delete feed;
    }
}

void SessionFeed::onOutput(const session::Chunk& chunk)
{
    const std::uint64_t next = m_next.value_or(chunk.before);
    const std::uint64_t end = chunk.before + chunk.bytes.size();
    if (m_next)
        m_next = std::max(next, end);
    if (next < chunk.before) {
        m_behind = true;
        catchUp();
    }
    if (m_behind || next >= end)
        return;
    sendOutput(m_peer, m_session->id(), chunk, next);
    if (m_role == Role::Owner)
        m_peer.holdUntilSent(m_unread && m_peer.hasUnsent() ? m_unread->add(chunk) : chunk.receipt);
    if (m_peer.isCongested() && m_role == Role::Owner)
        m_session->setPaused(true);
    else if (m_peer.isCongested())
        m_behind = true;
}

void SessionFeed::catchUp()
{
    if (m_role == Role::Owner)
        m_session->setPaused(false);
    if (!m_behind || std::exchange(m_repainting, true))
        return;
    const auto resume = [self = QPointer(this)] {
        const bool wasBehind = self && std::exchange(self->m_behind, false);
        if (self)
            self->m_repainting = false;
        return wasBehind;
    };
    if (m_session->terminal())
        m_session->repaint([this, resume](const session::Screen& screen) {
            if (resume())
                m_peer.notify(api::SessionRepaint{m_session->id(),
                                                  {screen.size.rows, screen.size.cols, {screen.repaint}}});
        });
    else if (resume())
        m_peer.notify(api::SessionNotice{
            m_session->id(), "output may have been left out here, because it was not read quickly enough"});
}

void SessionFeed::onFinished()
{
    // The last screen is at hand, so a repaint that is on its way is not waited for.
    m_repainting = false;
    catchUp();
    const auto exit = m_session->exit().value_or(session::Exit{});
    if (m_unread)
        m_unread->setExit(exit);
    m_peer.notify(api::SessionExit{m_session->id(), exitOf(exit)});
    if (m_role == Role::Owner) {
        m_peer.holdUntilSent(std::move(m_unread));
        m_peer.holdUntilSent(m_session->endReceipt());
        m_peer.holdUntilSent(std::move(m_ownerNote));
        m_peer.holdUntilSent(loop::markUnfinished("output that a client has yet to read"));
    }
    deleteLater();
}

} // namespace paddock::features
