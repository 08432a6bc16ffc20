#pragma once

#include "core/base/loop/fd_watch.h"
#include "core/base/sys/fd.h"
#include "core/isolation/wire/ask_frames.h"

#include <QObject>
#include <QTimer>
#include <set>
#include <vector>

/// How an agent asks: the daemon's side of paddock-ask, and the kinds of request that belong to no other
/// feature.
namespace paddock::ask {

/// A process, according to the kernel.
struct Asker {
    std::optional<int> pid; ///< As the sandbox sees it.
    std::string process;    ///< The name of the program that started paddock-ask: bytes from the sandbox.
};

class Channel;

/// One paddock-ask process. It is deleted soon after it ends, and so are its children: hold it by QPointer.
class Exchange : public QObject {
    Q_OBJECT

public:
    Exchange(Channel& channel, sys::UniqueFd socket);
    ~Exchange() override;

    const Asker& asker() const { return m_asker; }
    /// These are hostile, and hold no NUL.
    const std::string& folder() const { return m_folder; }
    const std::vector<std::string>& arguments() const { return m_arguments; }

    void print(std::string_view bytes) { post(wire::ask::Type::Output, bytes); }
    void printError(std::string_view bytes) { post(wire::ask::Type::Errors, bytes); }
    /// input() follows.
    void wantInput() { post(wire::ask::Type::WantInput, {}); }
    void finish(int status);

signals:
    /// Empty at the end.
    void input(const std::string& bytes);

private:
    friend class Channel;
    void read();
    bool handle(const wire::ask::Frame& frame);
    void post(wire::ask::Type type, std::string_view payload);
    void flush();
    void close();
    void updateWatches();

    Channel& m_channel;
    sys::UniqueFd m_socket;
    loop::FdWatch m_readable;
    loop::FdWatch m_writable;
    Asker m_asker;
    std::string m_folder;
    std::vector<std::string> m_arguments;
    std::string m_inbox;
    std::string m_outbox;
    bool m_started = false;
    bool m_finished = false;
    bool m_closed = false;
};

/// The socket that one run's paddock-ask connects to. It limits the number, size and rate of what comes in,
/// and what waits to go out, so that a sandbox can only slow itself.
class Channel : public QObject {
    Q_OBJECT

public:
    explicit Channel(sys::UniqueFd listener);
    ~Channel() override;

signals:
    void called(paddock::ask::Exchange& exchange);

private:
    friend class Exchange;
    void accept();
    /// Counts work against this moment's allowance, and stops all reading when that is spent.
    void spend(std::size_t bytes);
    void setPaused(bool paused);

    sys::UniqueFd m_listener;
    loop::FdWatch m_acceptable;
    std::set<Exchange*> m_exchanges; ///< Its children.
    QTimer m_moment{this};
    std::size_t m_spent = 0;
    std::size_t m_unsent = 0;
    bool m_paused = false;
};

} // namespace paddock::ask
