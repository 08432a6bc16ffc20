#include "core/features/common/unread_output.h"

#include "core/base/text/bytes.h"

#include <QTimer>

namespace paddock::features {
namespace {

constexpr const char* piecesNote = "pieces";
constexpr const char* endNote = "end";

} // namespace

UnreadOutput::UnreadOutput(rpc::Peer& peer, sys::UniqueFd owner, const session::Session& session,
                           std::string socketPath, Leaving leaving)
    : m_peer(&peer), m_session(&session), m_owner(std::move(owner)), m_socketPath(std::move(socketPath)),
      m_leaving(std::move(leaving))
{
    connect(&peer, &rpc::Peer::backedUp, this, &UnreadOutput::keepIfNeeded);
}

UnreadOutput::UnreadOutput(std::shared_ptr<backend::Keeper> keeper, Leaving leaving,
                           std::function<void()> onOwnerGone)
    : m_leaving(std::move(leaving)), m_end(keeper->recall<End>(endNote).value_or(End{})),
      m_keeper(std::move(keeper))
{
    auto notes = m_keeper->recallAll<std::vector<runner::Output>>(piecesNote);
    if (notes.empty() || notes[0].fds.empty()) {
        QTimer::singleShot(0, this, std::move(onOwnerGone));
        return;
    }
    m_recalled = std::move(notes[0].value);
    m_owner = std::move(notes[0].fds[0]);
    m_ownerGone = {m_owner.get(), loop::FdWatch::Ready::ToRead, [this, onOwnerGone = std::move(onOwnerGone)] {
                       m_ownerGone.setEnabled(false);
                       onOwnerGone();
                   }};
    m_ownerGone.setEnabled(true);
}

UnreadOutput::~UnreadOutput()
{
    if (m_keeper && *m_leaving)
        m_keeper->release();
}

std::shared_ptr<void> UnreadOutput::add(const session::Chunk& chunk)
{
    while (!m_unsent.empty() && m_unsent.front().expired())
        m_unsent.pop_front();
    auto copy = std::make_shared<session::Chunk>(chunk);
    m_unsent.emplace_back(copy);
    return copy;
}

void UnreadOutput::noteRunEnded()
{
    if (m_session && !m_session->exit())
        takeEnd(m_session->ownExit());
    m_lacksCopy = true;
    keepIfNeeded();
}

void UnreadOutput::setExit(const session::Exit& exit)
{
    takeEnd(exit);
    if (m_keeper)
        m_keeper->keep(endNote, m_end);
}

void UnreadOutput::takeEnd(const session::Exit& exit)
{
    m_end = {m_session->terminal().has_value(), m_session->inputBytes(), exit};
}

void UnreadOutput::keepIfNeeded()
{
    if (!m_peer || !m_peer->isBackedUp() || !std::exchange(m_lacksCopy, false))
        return;
    std::vector<runner::Output> pieces;
    for (const auto& unsent : m_unsent)
        if (const auto chunk = unsent.lock())
            pieces.push_back(*chunk);
    const auto kept = [&]() -> Result<> {
        m_keeper = TRY(backend::Keeper::startAlone());
        m_keeper->keep(piecesNote, pieces, {m_owner.get()});
        m_keeper->keep(endNote, m_end);
        return m_keeper->outlast(m_socketPath);
    }();
    if (!kept)
        qWarning("%s", text::visible(kept.error().during("keeping unread output").message()).c_str());
}

} // namespace paddock::features
