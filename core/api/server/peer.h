#pragma once

#include "core/api/server/catalogue.h"

#include <QObject>
#include <QPointer>
#include <deque>
#include <functional>

/// JSON-RPC 2.0 on the daemon's two transports. It knows nothing of sandboxes.
namespace paddock::rpc {

class Cancellable;

/// What a message waits for, so that no client hears of something that a crash would take back.
struct Storage {
    /// Whether anything that has happened is not yet stored.
    std::function<bool()> isBehind;
    /// Stores it at once, and calls back on the main loop, also after a failure.
    std::function<void(std::function<void()>)> catchUp;
};

/// One connected client. It deletes itself when the client goes; parent to it whatever should go with it.
class Peer : public QObject {
    Q_OBJECT

public:
    explicit Peer(QObject* parent = nullptr);

    /// Queues one encoded message. It leaves in order, once all that came before it is stored. Never blocks.
    void send(std::string message);
    /// The same, but it also waits for what the handler that is running does afterwards.
    void sendReply(std::string message);
    /// For the end of the process, which has stored everything.
    void sendWaiting() { release(m_waiting.size()); }
    template <typename T>
    void notify(const T& notification)
    {
        notify(listed<T>, &notification);
    }

    /// The client is behind. Hold back what can wait until drained(), so that it stalls nobody else and
    /// memory stays bounded.
    bool isCongested() const { return m_waitingBytes + unsentBytes() > congestedBytes; }
    bool hasUnsent() const { return m_waitingBytes + unsentBytes() > 0; }
    /// Some of it is unsent because the client does not read.
    bool isBackedUp() const { return unsentBytes() > 0; }

    /// Keeps `thing` until all that was queued has left this process, or the client has gone.
    void holdUntilSent(std::shared_ptr<void> thing);

    /// While the result lives, this client's calls whose parameter `sandbox` is `name` wait. They then go on
    /// in their order.
    [[nodiscard]] std::shared_ptr<void> holdCallsFor(const std::string& name);

signals:
    void received(std::string_view message);
    void drained();
    void backedUp();

protected:
    static constexpr std::size_t congestedBytes = 512 << 10;
    virtual void transmit(std::string message) = 0;
    /// Of what transmit() was given.
    virtual std::size_t unsentBytes() const = 0;

private:
    friend class Cancellable;
    friend class Router;
    void notify(const Entry& entry, const void* notification);
    void transmitNow(std::string message);
    void hold(std::string message);
    void awaitStorage();
    void release(std::size_t count);

    Storage m_storage; ///< Empty if nothing is stored.
    std::deque<std::string> m_waiting;
    std::size_t m_waitingBytes = 0;
    std::map<std::string, QPointer<QObject>> m_cancellable; ///< By the encoded id of the call.
    std::map<std::string, std::vector<std::string>> m_held;
    std::vector<std::shared_ptr<void>> m_untilSent;
};

} // namespace paddock::rpc
