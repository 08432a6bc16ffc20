#pragma once

#include "core/base/terminal/cell.h"

#include <deque>

namespace paddock::terminal {

/// The rows that have left the top of the screen, packed to about a byte a character. The oldest are
/// dropped past either limit.
class Scrollback {
public:
    static constexpr int mostRows = 10000;
    static constexpr std::size_t mostBytes = 2 << 20;

    void push(const Row& row);
    /// Takes the newest row back. There has to be one.
    Row pop();
    void clear();

    int size() const { return static_cast<int>(m_rows.size()); }
    /// 0 is the oldest.
    Row at(int index) const;
    /// How many rows have been dropped ever. Adding it to an index gives a number that stays with the row.
    std::int64_t dropped() const { return m_dropped; }

private:
    std::deque<std::string> m_rows;
    std::string m_buffer;
    std::size_t m_bytes = 0;
    std::int64_t m_dropped = 0;
};

} // namespace paddock::terminal
