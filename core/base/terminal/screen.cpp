#include "core/base/terminal/screen.h"

#include "core/base/terminal/allowed_sequences.h"
#include "core/base/terminal/reflow.h"
#include "core/base/text/bytes.h"

#include <algorithm>

namespace paddock::terminal {

Screen::Screen(int rows, int cols)
    : m_rows(std::clamp(rows, 1, mostRows)), m_cols(std::clamp(cols, 2, mostCols)), m_bottom(m_rows)
{
    reset();
}

void Screen::write(std::string_view bytes)
{
    m_parser.feed(bytes, [this](Token& token) {
        if (vet(token))
            apply(token);
    });
}

void Screen::resize(int rows, int cols)
{
    rows = std::clamp(rows, 1, mostRows);
    cols = std::clamp(cols, 2, mostCols);
    if (rows == m_rows && cols == m_cols)
        return;

    Position position = cursor();
    position.col += m_wrapPending && !m_alternate ? 1 : 0;
    auto& [main, alternate] = m_pages;
    reflow(m_scrollback, main.rows, m_alternate ? main.saved.position : position, m_cols, rows, cols);
    // A program on the alternate screen draws it again anyway.
    alternate.rows.resize(rows);
    for (auto& row : alternate.rows) {
        row.truncate(cols);
        row.wrapped = false;
    }
    for (auto& each : m_pages) {
        auto& saved = each.saved.position;
        saved = {std::min(saved.row, rows - 1), std::min(saved.col, cols - 1)};
    }

    m_rows = m_bottom = rows;
    m_cols = cols;
    m_top = 0;
    m_tabStops.clear();
    restartEngine(position);
}

Row Screen::row(int index) const
{
    return index < 0 ? m_scrollback.at(m_scrollback.size() + index) : page().rows[index];
}

std::string Screen::text() const
{
    std::string out;
    for (const auto& row : page().rows)
        out += row.text() + '\n';
    return out;
}

std::string_view Screen::link(std::uint16_t id) const
{
    const auto found = id == 0 ? m_links.end() : std::ranges::find(m_links, id, &Link::id);
    return found == m_links.end() ? std::string_view() : found->target;
}

std::string Screen::layoutSequences() const
{
    std::string out;
    if (!m_tabStops.empty())
        out += "\x1b[3g";
    for (std::size_t col = 0; col < m_tabStops.size(); ++col) {
        if (m_tabStops[col])
            out += "\x1b[" + std::to_string(col + 1) + "G\x1bH";
    }
    if (m_top != 0 || m_bottom != m_rows)
        out += "\x1b[" + std::to_string(m_top + 1) + ';' + std::to_string(m_bottom) + 'r';
    return out;
}

void Screen::restartEngine(Position cursor)
{
    m_engine.emplace(m_rows, m_cols, static_cast<Engine::Target&>(*this));
    m_engine->write(layoutSequences());
    m_engine->write(m_modes.characters.sequences());
    m_engine->write(m_modes.origin ? "\x1b[?6h" : "\x1b[?6l");
    m_engine->write(m_modes.autowrap ? "\x1b[?7h" : "\x1b[?7l");
    moveTo(cursor);
}

void Screen::moveTo(Position position)
{
    const int top = m_modes.origin ? m_top : 0;
    const int bottom = m_modes.origin ? m_bottom : m_rows;
    m_engine->write("\x1b[" + std::to_string(std::clamp(position.row, top, bottom - 1) - top + 1) + ';' +
                    std::to_string(std::clamp(position.col, 0, m_cols - 1) + 1) + 'H');
    m_wrapPending = false;
    m_printed.reset();
}

/// As in xterm, whatever moves the cursor or edits cancels a pending wrap. libvterm does so only at times,
/// and cannot be asked.
void Screen::command(std::string_view sequence)
{
    if (m_wrapPending)
        moveTo({cursor().row, m_cols - 1});
    m_printed.reset();
    m_engine->write(sequence);
}

void Screen::print(std::string_view text)
{
    m_printingRow = cursor().row;
    while (!text.empty()) {
        std::size_t length =
            std::ranges::find_if(text, [](char byte) { return (byte & 0x80) != 0; }) - text.begin();
        if (length > 0) {
            m_engine->write(text.substr(0, length));
        } else {
            const auto character = text::decodeUtf8(text);
            length = character.length;
            const int width = cellWidth(character.value);
            if (width == 0)
                combine(text.substr(0, length));
            // libvterm would wrap a wide character at the edge even with wrapping off.
            else if (m_modes.autowrap || cursor().col + width <= m_cols)
                m_engine->write(character.value, width);
        }
        text.remove_prefix(length);
    }
    m_printingRow = -1;
}

void Screen::combine(std::string_view mark)
{
    if (m_printed)
        page().rows[m_printed->position.row].cells[m_printed->position.col].append(mark);
}

void Screen::putCharacter(char32_t character, int width, Position position)
{
    auto& rows = page().rows;
    // A wrap that scrolled has marked its row already.
    if (position.row > m_printingRow)
        rows[position.row - 1].wrapped = true;
    m_printingRow = position.row;

    Cell cell{.style = m_pen, .bytes = {}, .width = static_cast<std::uint8_t>(width)};
    if (character < 0x80) {
        cell.bytes[0] = static_cast<char>(character);
    } else {
        std::string utf8;
        text::appendUtf8(utf8, character);
        cell.append(utf8);
    }
    if (m_modes.insert)
        rows[position.row].shift(position.col, width, m_pen.background, m_cols);
    rows[position.row].put(position.col, cell);

    m_printed = {position, character, width};
    m_wrapPending = position.col + width == m_cols && m_modes.autowrap;
}

void Screen::scroll(Engine::Area area, int up, int left)
{
    auto& rows = page().rows;
    if (left != 0) {
        rows[area.top].shift(area.left, -left, m_pen.background, m_cols);
        return;
    }
    const auto first = rows.begin() + area.top;
    const auto last = rows.begin() + area.bottom;
    const int count = std::min(std::abs(up), area.bottom - area.top);
    if (up < 0) {
        std::rotate(first, last - count, last);
        erase({area.top, area.top + count, 0, m_cols});
        return;
    }
    if (m_printingRow >= 0)
        last[-1].wrapped = true;
    if (area.top == 0 && !m_alternate && !m_deletingLines)
        std::for_each(first, first + count, [this](const Row& row) { m_scrollback.push(row); });
    std::rotate(first, first + count, last);
    erase({area.bottom - count, area.bottom, 0, m_cols});
}

void Screen::erase(Engine::Area area)
{
    for (int row = area.top; row < area.bottom; ++row)
        page().rows[row].erase(area.left, std::min(area.right, m_cols), m_pen.background, m_cols);
}

} // namespace paddock::terminal
