#include "core/api/server/peer.h"

#include "core/api/types/codec.h"

#include <QCoreApplication>
#include <nlohmann/json.hpp>

namespace paddock::rpc {

Peer::Peer(QObject* parent) : QObject(parent)
{
    connect(this, &Peer::drained, this, [this] {
        if (!hasUnsent())
            m_untilSent.clear();
    });
}

void Peer::send(std::string message)
{
    if (!m_waiting.empty() || (m_storage.isBehind && m_storage.isBehind()))
        hold(std::move(message));
    else
        transmitNow(std::move(message));
}

void Peer::sendReply(std::string message)
{
    if (m_storage.isBehind)
        hold(std::move(message));
    else
        transmitNow(std::move(message));
}

void Peer::transmitNow(std::string message)
{
    transmit(std::move(message));
    if (isBackedUp())
        emit backedUp();
}

void Peer::hold(std::string message)
{
    m_waitingBytes += message.size();
    m_waiting.push_back(std::move(message));
    if (m_waiting.size() == 1)
        QMetaObject::invokeMethod(this, &Peer::awaitStorage, Qt::QueuedConnection);
}

void Peer::awaitStorage()
{
    if (!m_storage.isBehind())
        return release(m_waiting.size());
    m_storage.catchUp([self = QPointer(this), count = m_waiting.size()] {
        if (self)
            self->release(count);
    });
}

void Peer::release(std::size_t count)
{
    if (m_waiting.empty())
        return;
    for (; count > 0 && !m_waiting.empty(); --count) {
        m_waitingBytes -= m_waiting.front().size();
        std::string message = std::move(m_waiting.front());
        m_waiting.pop_front();
        transmitNow(std::move(message));
    }
    if (!m_waiting.empty())
        QMetaObject::invokeMethod(this, &Peer::awaitStorage, Qt::QueuedConnection);
    if (!isCongested())
        emit drained();
}

void Peer::holdUntilSent(std::shared_ptr<void> thing)
{
    if (hasUnsent())
        m_untilSent.push_back(std::move(thing));
    else
        m_untilSent.clear();
}

void Peer::notify(const Entry& entry, const void* notification)
{
    Json message{{"jsonrpc", "2.0"}, {"method", entry.about.name}};
    message["params"] = api::encode(notification, entry.fields(), api::Flow::FromDaemon);
    send(text::encodeJson(std::move(message)));
}

std::shared_ptr<void> Peer::holdCallsFor(const std::string& name)
{
    if (name.empty() || !m_held.try_emplace(name).second)
        return {};
    const auto release = [peer = QPointer(this), name] {
        if (!peer)
            return;
        const auto held = peer->m_held.extract(name);
        for (const auto& message : held.mapped())
            if (peer)
                emit peer->received(message);
    };
    // The last copy may go on any thread.
    return {this, [release](void* /*peer*/) {
                if (auto* const application = QCoreApplication::instance())
                    QMetaObject::invokeMethod(application, release, Qt::QueuedConnection);
            }};
}

} // namespace paddock::rpc
