#pragma once

#include "core/api/server/catalogue.h"

#include <QObject>
#include <QPointer>

/// JSON-RPC 2.0 on the daemon's two transports. It knows nothing of sandboxes.
namespace paddock::rpc {

class Cancellable;

/// One connected client. It deletes itself when the client goes; parent to it whatever should go with it.
class Peer : public QObject {
    Q_OBJECT

public:
    explicit Peer(QObject* parent = nullptr);

    /// Queues one encoded message. Never blocks.
    virtual void send(std::string message) = 0;
    template <typename T>
    void notify(const T& notification)
    {
        notify(listed<T>, &notification);
    }

    /// The client is behind. Hold back what can wait until drained(), so that it stalls nobody else and
    /// memory stays bounded.
    bool isCongested() const { return unsentBytes() > congestedBytes; }

    /// Keeps `thing` until all that was queued has left this process, or the client has gone.
    void holdUntilSent(std::shared_ptr<void> thing);

    /// While the result lives, this client's calls whose parameter `sandbox` is `name` wait. They then go on
    /// in their order.
    [[nodiscard]] std::shared_ptr<void> holdCallsFor(const std::string& name);

signals:
    void received(std::string_view message);
    void drained();

protected:
    static constexpr std::size_t congestedBytes = 512 << 10;
    virtual std::size_t unsentBytes() const = 0;

private:
    friend class Cancellable;
    friend class Router;
    void notify(const Entry& entry, const void* notification);

    std::map<std::string, QPointer<QObject>> m_cancellable; ///< By the encoded id of the call.
    std::map<std::string, std::vector<std::string>> m_held;
    std::vector<std::shared_ptr<void>> m_untilSent;
};

} // namespace paddock::rpc
