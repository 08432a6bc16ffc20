#pragma once

#include "tests/network/gate/cell.h"
#include "tests/network/gate/wire.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/world.h"

#include <condition_variable>
#include <deque>
#include <sys/socket.h>

namespace paddock::test {

/// Host rules as text, for designated initialisers.
struct RuleTexts {
    policy::NetworkDefault byDefault = policy::NetworkDefault::Ask;
    std::vector<std::string> allow;
    std::vector<std::string> allowPrivate;
    std::vector<std::string> deny;
};
gate::Rules rulesFrom(const RuleTexts& texts);

/// Values from another thread, in order.
template <typename Value>
class Inbox {
public:
    void put(Value value)
    {
        const std::lock_guard lock(m_mutex);
        m_values.push_back(std::move(value));
        m_arrived.notify_one();
    }

    Value next()
    {
        std::unique_lock lock(m_mutex);
        if (!m_arrived.wait_for(lock, std::chrono::seconds(30), [&] { return !m_values.empty(); }))
            throw std::runtime_error("the gate reported nothing");
        Value value = std::move(m_values.front());
        m_values.pop_front();
        return value;
    }

    std::size_t size()
    {
        const std::lock_guard lock(m_mutex);
        return m_values.size();
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_arrived;
    std::deque<Value> m_values;
};

/// A cell with a gate, and everything that the gate reports.
class GatedCell : public Cell {
public:
    explicit GatedCell(const RuleTexts& rules = {}, gate::Options options = {}, gate::Gate shared = {});

    /// The address that a name has inside, according to the C library there.
    std::string addressOf(const std::string& name);
    /// Connects from inside to a name or an address.
    sys::UniqueFd dial(const std::string& host, std::uint16_t port, bool owner = false);
    /// Returns once the gate has dealt with all earlier calls.
    void settle();

    Inbox<gate::ConnectEvent> connects;
    Inbox<gate::DisconnectEvent> disconnects;
    Inbox<gate::Hold> releases;
    Inbox<std::string> notices;
    std::function<void()> onConnect; ///< Runs on the gate's thread.
    std::unique_ptr<gate::SandboxGate> gate;

private:
    std::map<std::string, std::string> m_addresses;
};

/// Whether bytes pass both ways between two sockets.
bool talk(const sys::UniqueFd& client, const sys::UniqueFd& server);

} // namespace paddock::test
