#include "core/base/terminal/scrollback.h"

#include <cstring>

// A packed row is its `wrapped` and `tail`, then its cells. A cell of one ASCII character is that byte;
// any other is its width, its length and its text. A style marker comes before a cell that changes style.
namespace paddock::terminal {

namespace {

constexpr char styleMarker = 3;

template <typename T>
void packValue(std::string& out, const T& value)
{
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename T>
void unpackValue(std::string_view& in, T& value)
{
    in.remove_prefix(in.copy(reinterpret_cast<char*>(&value), sizeof value));
}

} // namespace

void Scrollback::push(const Row& row)
{
    m_buffer.clear();
    packValue(m_buffer, row.wrapped);
    packValue(m_buffer, row.tail);
    Style style;
    for (const auto& cell : row.cells) {
        if (cell.width == 0)
            continue;
        if (std::memcmp(&cell.style, &style, sizeof style) != 0) {
            style = cell.style;
            m_buffer += styleMarker;
            packValue(m_buffer, style);
        }
        if (cell.bytes[1] == 0) {
            m_buffer += cell.bytes[0];
        } else {
            m_buffer += static_cast<char>(cell.width);
            m_buffer += static_cast<char>(cell.text().size());
            m_buffer += cell.text();
        }
    }
    m_bytes += m_buffer.size();
    m_rows.push_back(m_buffer);
    while (size() > mostRows || m_bytes > mostBytes) {
        m_bytes -= m_rows.front().size();
        m_rows.pop_front();
        ++m_dropped;
    }
}

Row Scrollback::at(int index) const
{
    std::string_view in = m_rows[index];
    Row row;
    unpackValue(in, row.wrapped);
    unpackValue(in, row.tail);
    row.cells.reserve(in.size());
    Style style;
    while (!in.empty()) {
        char first = 0;
        unpackValue(in, first);
        if (first == styleMarker) {
            unpackValue(in, style);
        } else if (first >= ' ') {
            row.cells.push_back({.style = style, .bytes = {first}});
        } else {
            Cell cell{.style = style, .bytes = {}, .width = static_cast<std::uint8_t>(first)};
            cell.append(in.substr(1, in[0]));
            in.remove_prefix(1 + in[0]);
            row.put(row.size(), cell);
        }
    }
    return row;
}

Row Scrollback::pop()
{
    Row row = at(size() - 1);
    m_bytes -= m_rows.back().size();
    m_rows.pop_back();
    return row;
}

void Scrollback::clear()
{
    m_dropped += size();
    m_rows.clear();
    m_bytes = 0;
}

} // namespace paddock::terminal
