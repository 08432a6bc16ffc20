#pragma once

#include "core/supervisor/protocol/messages.h"

#include <condition_variable>
#include <map>
#include <mutex>

namespace paddock::runner {

/// The reports that no daemon has acknowledged. They stay in memory, since only the daemon knows all the
/// secrets that have to be masked before anything is stored. Thread-safe.
class Spool {
public:
    /// Once the events take this much, programs and connections wait. Each command's output has as much
    /// again.
    static constexpr std::size_t capacity = 4 << 20;

    struct Added {
        std::uint64_t number;
        bool isFirstUnsent;
    };
    /// Never waits, and drops nothing: callers ask for room first. Without a time, it happened now.
    Added add(Report::Body body, std::optional<std::int64_t> time = {});
    /// Hands over those that have not been sent, oldest first.
    void takeUnsent(const std::function<void(const std::string&)>& send);
    /// For a new daemon: all count as unsent again. Returns the last number given out.
    std::uint64_t rewind();
    void acknowledge(const std::vector<std::uint64_t>& numbers);
    bool holds(std::uint64_t number) const;

    bool hasRoomForOutput(std::uint32_t command) const;
    /// For an event. Waits up to `patience`.
    bool waitForRoom(std::chrono::milliseconds patience);
    /// For a run that is ending: from now on there is always room.
    void lift();

private:
    struct Spooled {
        std::string bytes;
        std::uint32_t command; ///< Whose output it is, or 0.
    };

    mutable std::mutex m_mutex;
    std::condition_variable m_room;
    std::map<std::uint64_t, Spooled> m_reports;
    std::map<std::uint32_t, std::size_t> m_used; ///< By Spooled::command.
    std::size_t m_total = 0;
    std::uint64_t m_last = 0;
    std::uint64_t m_sent = 0;
    bool m_lifted = false;
};

} // namespace paddock::runner
