#pragma once

#include "core/base/loop/fd_watch.h"
#include "core/base/loop/workers.h"
#include "core/base/sys/fd.h"

namespace paddock::session {

/// Writes to a command's terminal or pipe as fast as it reads, without ever blocking the main loop.
class InputQueue {
public:
    /// `fd` is non-blocking.
    InputQueue(QObject& owner, sys::UniqueFd fd);
    /// Fails what is still queued.
    ~InputQueue();

    /// `done` runs when the bytes are written, or cannot be.
    void write(std::string bytes, loop::Done<> done);
    /// Closes the descriptor once everything is written.
    void close();
    std::size_t queuedBytes() const { return m_bytes; }

private:
    void flush();
    void shut();

    struct Item {
        std::string bytes;
        std::size_t written;
        loop::Done<> done;
    };
    sys::UniqueFd m_fd;
    loop::FdWatch m_writable;
    std::deque<Item> m_items;
    std::size_t m_bytes = 0;
    bool m_closing = false;
};

} // namespace paddock::session
