#pragma once

#include "core/isolation/wire/ask_frames.h"
#include "core/supervisor/runner/loop.h"

#include <map>

/// The runner's side of paddock-ask.
namespace paddock::runner {

/// A process, according to the kernel.
struct Asker {
    std::optional<int> pid; ///< As the sandbox sees it.
    std::string process;    ///< The name of the program that started paddock-ask: bytes from the sandbox.
};

class AskChannel;

/// One paddock-ask process. It is destroyed soon after that ends.
class Exchange {
public:
    Exchange(AskChannel& channel, sys::UniqueFd socket);

    const Asker& asker() const { return m_asker; }
    /// These are hostile, and hold no NUL.
    const std::string& folder() const { return m_folder; }
    const std::vector<std::string>& arguments() const { return m_arguments; }

    void print(std::string_view bytes) { post(wire::ask::Type::Output, bytes); }
    void printError(std::string_view bytes) { post(wire::ask::Type::Errors, bytes); }
    /// `onInput` gets nothing at the end.
    void wantInput(std::function<void(const std::string&)> onInput);
    void finish(int status);
    /// Prints the rest of a file as fast as it is taken, and finishes. False if too many are being printed.
    bool finishWith(sys::UniqueFd file);
    /// Keeps `thing` for as long as it lives itself.
    void keep(std::shared_ptr<void> thing) { m_kept = std::move(thing); }

private:
    friend class AskChannel;
    void read();
    bool handle(const wire::ask::Frame& frame);
    void post(wire::ask::Type type, std::string_view payload);
    void flush();
    void postFromFile();
    void close();
    void updateWatches();

    AskChannel& m_channel;
    sys::UniqueFd m_socket;
    Watch m_readable;
    Watch m_writable;
    Asker m_asker;
    std::string m_folder;
    std::vector<std::string> m_arguments;
    std::string m_inbox;
    std::string m_outbox;
    sys::UniqueFd m_file;
    bool m_started = false;
    bool m_finished = false;
    bool m_closed = false;
    std::function<void(const std::string&)> m_onInput;
    std::shared_ptr<void> m_kept;
};

/// The socket that one run's paddock-ask connects to. It limits the number, size and rate of what comes in,
/// and what waits to go out, so that a sandbox can only slow itself.
class AskChannel {
public:
    AskChannel(Loop& loop, sys::UniqueFd listener, std::function<void(Exchange&)> onCalled);

private:
    friend class Exchange;
    void accept();
    /// Counts work against this moment's allowance, and stops all reading when that is spent.
    void spend(std::size_t bytes);
    void setPaused(bool paused);

    Loop& m_loop;
    sys::UniqueFd m_listener;
    std::function<void(Exchange&)> m_onCalled;
    Watch m_acceptable;
    Timer m_moment;
    std::size_t m_spent = 0;
    std::size_t m_unsent = 0;
    bool m_paused = false;
    std::map<const Exchange*, std::unique_ptr<Exchange>> m_exchanges;
};

} // namespace paddock::runner
