#include "core/features/common/session_feed.h"

#include "core/base/text/bytes.h"

#include <csignal>
#include <nlohmann/json.hpp>

namespace paddock::features {

using session::Session;

Json exitJson(const session::Exit& exit)
{
    Json denials = Json::array();
    for (const auto& denial : exit.denials)
        denials.push_back({{"kind", denial.kind}, {"target", denial.target}, {"reason", denial.reason}});
    return {{"exit_code", exit.code},
            {"duration_ms", exit.duration.count()},
            {"denials", denials},
            {"error", exit.errorType.empty()
                          ? Json()
                          : Json{{"type", exit.errorType}, {"message", exit.errorMessage}}},
            {"kept", exit.kept},
            {"recoverable", exit.recoverable},
            {"changes", exit.changes}};
}

SessionFeed::SessionFeed(rpc::Peer& peer, std::shared_ptr<Session> session, Role role)
    : QObject(&peer), m_peer(peer), m_session(std::move(session)), m_role(role)
{
    const Session* source = m_session.get();
    connect(source, &Session::output, this, &SessionFeed::onOutput);
    connect(source, &Session::stopped, this, [this] { notify("session.stopped", Json::object()); });
    connect(source, &Session::wantsKeys, this, [this] { notify("session.keys", Json::object()); });
    connect(source, &Session::notice, this, [this](const std::string& message) {
        if (!m_peer.isCongested())
            notify("session.notice", {{"message", message}});
    });
    connect(source, &Session::offersClipboard, this, [this](const std::string& text) {
        if (!m_peer.isCongested())
            notify("session.clipboard", {{"text", text}});
    });
    connect(source, &Session::resized, this, [this](session::Size size) {
        if (!m_behind)
            notify("session.resized", {{"rows", size.rows}, {"cols", size.cols}});
    });
    connect(source, &Session::finished, this, [this] {
        catchUp();
        notify("session.exit", exitJson(*m_session->exit()));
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

void SessionFeed::detach(const rpc::Peer& peer, const std::string& session)
{
    for (SessionFeed* feed : peer.findChildren<SessionFeed*>(Qt::FindDirectChildrenOnly)) {
        if (feed->m_session->id() == session) {
            feed->m_detached = true;
            delete feed;
        }
    }
}

void SessionFeed::notify(std::string_view method, Json params)
{
    params["session"] = m_session->id();
    m_peer.notify(method, std::move(params));
}

void SessionFeed::onOutput(session::Stream stream, const std::string& bytes)
{
    if (m_behind)
        return;
    const char* name = stream == session::Stream::Terminal ? "terminal"
                       : stream == session::Stream::Stdout ? "stdout"
                                                           : "stderr";
    notify("session.output", {{"stream", name}, {"data", text::toBase64(bytes)}});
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
        notify("session.repaint", {{"rows", screen->rows()},
                                   {"cols", screen->cols()},
                                   {"screen", text::toBase64(screen->repaint())}});
    else
        notify("session.notice",
               {{"message", "output may have been left out here, because it was not read quickly enough"}});
}

} // namespace paddock::features
