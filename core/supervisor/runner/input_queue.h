#pragma once

#include "core/supervisor/runner/loop.h"

#include <deque>

namespace paddock::runner {

/// Writes to a command's terminal or pipe as fast as it reads, without ever blocking the main loop.
class InputQueue {
public:
    using OnWritten = std::function<void(const Result<>&)>;

    /// `fd` is non-blocking.
    InputQueue(Loop& loop, sys::UniqueFd fd);
    /// Fails what is still queued.
    ~InputQueue();

    /// `done` runs when the bytes are written, or cannot be.
    /// Says whether it has taken them.
    bool write(std::string bytes, OnWritten done);
    /// Closes the descriptor once everything is written.
    void close();
    std::size_t queuedBytes() const { return m_bytes; }

private:
    void flush();
    void shut();

    struct Item {
        std::string bytes;
        std::size_t written;
        OnWritten done;
    };
    sys::UniqueFd m_fd;
    Watch m_writable;
    std::deque<Item> m_items;
    std::size_t m_bytes = 0;
    bool m_closing = false;
};

} // namespace paddock::runner
