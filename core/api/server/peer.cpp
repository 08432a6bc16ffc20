#include "core/api/server/peer.h"

#include "core/api/types/codec.h"

#include <QCoreApplication>
#include <nlohmann/json.hpp>

namespace paddock::rpc {

Peer::Peer(QObject* parent) : QObject(parent)
{
    connect(this, &Peer::drained, this, [this] {
        if (unsentBytes() == 0)
            m_untilSent.clear();
    });
}

void Peer::holdUntilSent(std::shared_ptr<void> thing)
{
    if (unsentBytes() > 0)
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
