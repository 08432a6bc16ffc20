// What each vetted sequence does to a Screen.
#include "core/base/terminal/screen.h"
#include "core/base/terminal/sgr.h"
#include "core/base/text/bytes.h"

#include <algorithm>

namespace paddock::terminal {

namespace {

constexpr std::size_t mostLinks = 256;
constexpr std::size_t deepestKeyboardStack = 8;

} // namespace

void Screen::apply(const Token& token)
{
    switch (token.kind) {
    case Token::Text:
        return print(token.bytes);
    case Token::Control:
        return applyControl(token.bytes[0]);
    case Token::Escape:
        return applyEscape(token);
    case Token::Csi:
        return applyCsi(token);
    case Token::Osc:
        return applyOsc(token.body());
    case Token::Dcs:
        return;
    }
}

void Screen::applyControl(char control)
{
    if (control == '\x0e' || control == '\x0f') {
        m_modes.characters.shifted = control == '\x0e';
        m_engine->write({&control, 1});
    } else if (control != '\a') {
        command({&control, 1});
    }
}

void Screen::applyEscape(const Token& token)
{
    switch (token.name[0]) {
    case '7':
        return saveCursor();
    case '8':
        return restoreCursor();
    case 'c':
        return reset();
    case 'H':
        return setTabStop(cursor().col, true);
    case '=':
    case '>':
        m_modes.applicationKeypad = token.name == "=";
        return;
    case '(':
    case ')':
        m_modes.characters.lines[token.name[0] == ')' ? 1 : 0] = token.name[1] == '0';
        return m_engine->write(token.bytes);
    default:
        return command(token.bytes);
    }
}

void Screen::applyCsi(const Token& token)
{
    const auto& name = token.name;
    if (name == "m") {
        applySgr(m_pen, token.parameters);
    } else if (name == "?h" || name == "?l") {
        for (const auto& mode : token.parameters)
            setMode(mode.value, name == "?h");
    } else if (name == "h" || name == "l") {
        m_modes.insert = name == "h";
    } else if (name == "r") {
        setMargins(token.count(0) - 1, token.parameter(1) > 0 ? token.parameter(1) : m_rows);
    } else if (name == "s") {
        saveCursor();
    } else if (name == "u") {
        restoreCursor();
    } else if (name == " q") {
        m_modes.cursorShape = std::min(token.parameter(0), 6);
    } else if (name == "!p") {
        softReset();
    } else if (name == "g") {
        if (token.parameter(0) == 0 || token.parameter(0) == 3)
            setTabStop(token.parameter(0) == 0 ? cursor().col : -1, false);
    } else if (name[0] >= '<' && name[0] <= '>') {
        applyKeyboard(token);
    } else if (name != "t") {
        applyEditing(token);
    }
}

void Screen::applyEditing(const Token& token)
{
    const char final = token.name.back();
    if (final == 'H' || final == 'f') {
        moveTo({token.count(0) - 1 + (m_modes.origin ? m_top : 0), token.count(1) - 1});
    } else if (final == 'b') {
        std::string repeated;
        for (int count = m_printed ? std::min(token.count(), m_cols) : 0; count > 0; --count)
            text::appendUtf8(repeated, m_printed->character);
        print(repeated);
    } else if (final == 'J' && token.parameter(0) == 3) {
        m_scrollback.clear();
    } else if (final == 'J' || final == 'K') {
        if (token.parameter(0) <= 2)
            command("\x1b[" + std::to_string(token.parameter(0)) + final);
    } else {
        // libvterm 0.1 overruns its arrays for a count that passes the edge.
        int limit = mostCols;
        if (final == 'L' || final == 'M')
            limit = std::max(m_bottom - cursor().row, 1);
        else if (final == 'S' || final == 'T')
            limit = m_bottom - m_top;
        else if (final == '@' || final == 'P' || final == 'X')
            limit = m_cols - (m_wrapPending ? m_cols - 1 : cursor().col);
        m_deletingLines = final == 'M';
        command("\x1b[" + std::to_string(std::min(token.count(), limit)) + final);
        m_deletingLines = false;
    }
}

void Screen::applyKeyboard(const Token& token)
{
    auto& stack = m_modes.keyboardFlags;
    const int flags = token.parameter(0) & 31;
    if (token.name == ">m") {
        m_modes.modifyOtherKeys = std::min(token.parameter(1), 2);
    } else if (token.name == "<u") {
        stack.resize(stack.size() - std::min<std::size_t>(stack.size(), token.count()));
    } else if (token.name == ">u" || stack.empty()) {
        if (stack.size() == deepestKeyboardStack)
            stack.erase(stack.begin());
        stack.push_back(flags);
    } else {
        const int how = token.count(1);
        stack.back() = how == 2 ? stack.back() | flags : how == 3 ? stack.back() & ~flags : flags;
    }
}

void Screen::applyOsc(std::string_view body)
{
    if (body[0] == '0' || body[0] == '2')
        m_title = body.substr(2);
    if (body[0] != '8')
        return;
    const auto target = body.substr(body.find(';', 2) + 1);
    if (target.empty()) {
        m_pen.link = 0;
    } else if (const auto known = std::ranges::find(m_links, target, &Link::target); known != m_links.end()) {
        m_pen.link = known->id;
    } else {
        m_pen.link = m_links.empty() ? 1 : static_cast<std::uint16_t>(m_links.back().id % 65535 + 1);
        m_links.push_back({m_pen.link, std::string(target)});
        if (m_links.size() > mostLinks)
            m_links.pop_front();
    }
}

void Screen::setMode(int mode, bool on)
{
    if (bool* flag = m_modes.flag(mode))
        *flag = on;
    if (mode == 6) {
        command(on ? "\x1b[?6h" : "\x1b[?6l");
        moveTo({});
    } else if (mode == 7) {
        if (!on)
            command("\x1b[?7l");
        else
            m_engine->write("\x1b[?7h");
    } else if (mode == 1000 || mode == 1002 || mode == 1003) {
        m_modes.mouse = on ? mode : 0;
    }

    const bool saves = mode == 1048 || mode == 1049;
    if (saves && on)
        saveCursor();
    if ((mode == 47 || mode == 1047 || mode == 1049) && on != m_alternate) {
        command({});
        m_alternate = on;
        m_pages[1] = {std::vector<Row>(m_rows)};
    }
    if (saves && !on)
        restoreCursor();
}

void Screen::setMargins(int top, int bottom)
{
    bottom = std::min(bottom, m_rows);
    if (bottom - top < 2)
        return;
    m_top = top;
    m_bottom = bottom;
    command("\x1b[" + std::to_string(top + 1) + ';' + std::to_string(bottom) + 'r');
    moveTo({});
}

/// Column -1 stands for all.
void Screen::setTabStop(int col, bool on)
{
    for (int each = static_cast<int>(m_tabStops.size()); each < m_cols; ++each)
        m_tabStops.push_back(each % 8 == 0);
    if (col < 0)
        m_tabStops.assign(m_cols, false);
    else
        m_tabStops[col] = on;
    m_engine->write(on ? "\x1bH" : col < 0 ? "\x1b[3g" : "\x1b[0g");
}

void Screen::saveCursor()
{
    page().saved = {cursor(), m_pen, m_modes.characters};
    page().saved.pen.link = 0;
}

void Screen::restoreCursor()
{
    const auto link = m_pen.link;
    m_pen = page().saved.pen;
    m_pen.link = link;
    m_modes.characters = page().saved.characters;
    m_engine->write(m_modes.characters.sequences());
    moveTo(page().saved.position);
}

void Screen::softReset()
{
    m_modes.applicationCursor = m_modes.applicationKeypad = m_modes.origin = m_modes.insert = false;
    m_modes.autowrap = m_modes.cursorVisible = true;
    m_modes.characters = {};
    m_pen = {};
    page().saved = {};
    m_top = 0;
    m_bottom = m_rows;
    restartEngine(cursor());
}

void Screen::reset()
{
    m_pages.fill({std::vector<Row>(m_rows)});
    m_alternate = false;
    m_modes = {};
    m_pen = {};
    m_top = 0;
    m_bottom = m_rows;
    m_tabStops.clear();
    restartEngine({});
}

} // namespace paddock::terminal
