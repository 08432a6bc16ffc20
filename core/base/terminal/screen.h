#pragma once

#include "core/base/terminal/engine.h"
#include "core/base/terminal/modes.h"
#include "core/base/terminal/parser.h"
#include "core/base/terminal/scrollback.h"

#include <optional>

namespace paddock::terminal {

/// The state of a terminal, apart from any painting. The daemon keeps one for each session, and the
/// window a copy that follows it. Any bytes are accepted, and nothing fails.
class Screen final : private Engine::Target {
public:
    static constexpr int mostRows = 500;
    static constexpr int mostCols = 1000;

    /// Sizes are clamped, to at least 1 row and 2 columns.
    Screen(int rows, int cols);

    void write(std::string_view bytes);
    /// For a caller with a parser of its own. The token must have passed vet().
    void apply(const Token& token);
    void resize(int rows, int cols);

    int rows() const { return m_rows; }
    int cols() const { return m_cols; }
    /// Rows from -history() to -1 are the scrollback.
    Row row(int index) const;
    /// The alternate screen has no scrollback.
    int history() const { return m_alternate ? 0 : m_scrollback.size(); }
    /// A number for row 0 that grows as rows scroll off, so that a selection can stay with its text.
    std::int64_t firstRowNumber() const { return m_scrollback.dropped() + m_scrollback.size(); }
    /// The screen's text, with a newline after each row.
    std::string text() const;

    Position cursor() const { return m_engine->cursor(); }
    const Style& pen() const { return m_pen; }
    const Modes& modes() const { return m_modes; }
    bool alternate() const { return m_alternate; }
    /// The scroll region, without its end.
    int marginTop() const { return m_top; }
    int marginBottom() const { return m_bottom; }
    const std::string& title() const { return m_title; }
    /// The target of a Style::link. It is empty for 0, and for a link too old to be remembered.
    std::string_view link(std::uint16_t id) const;

    /// What brings a fresh terminal of this size to the same state.
    std::string repaint() const;

private:
    struct SavedCursor {
        Position position;
        Style pen;
        Modes::Characters characters;
    };
    struct Page {
        std::vector<Row> rows;
        SavedCursor saved;
    };
    struct Link {
        std::uint16_t id;
        std::string target;
    };
    class Painter;

    // Drawing, in screen.cpp.
    void putCharacter(char32_t character, int width, Position position) override;
    void scroll(Engine::Area area, int up, int left) override;
    void erase(Engine::Area area) override;
    void print(std::string_view text);
    void combine(std::string_view mark);
    void command(std::string_view sequence);
    void moveTo(Position position);
    void restartEngine(Position cursor);
    std::string layoutSequences() const;
    Page& page() { return m_pages[m_alternate ? 1 : 0]; }
    const Page& page() const { return m_pages[m_alternate ? 1 : 0]; }

    // What sequences mean, in sequences.cpp.
    void applyControl(char control);
    void applyEscape(const Token& token);
    void applyCsi(const Token& token);
    void applyEditing(const Token& token);
    void applyKeyboard(const Token& token);
    void applyOsc(std::string_view body);
    void setMode(int mode, bool on);
    void setMargins(int top, int bottom);
    void setTabStop(int col, bool on);
    void saveCursor();
    void restoreCursor();
    void softReset();
    void reset();

    int m_rows;
    int m_cols;
    Parser m_parser;
    std::optional<Engine> m_engine;
    std::array<Page, 2> m_pages;
    Scrollback m_scrollback;
    bool m_alternate = false;
    Modes m_modes;
    Style m_pen;
    int m_top = 0;
    int m_bottom;
    /// Empty while there is a stop at every eighth column.
    std::vector<bool> m_tabStops;
    std::string m_title;
    std::deque<Link> m_links;

    /// The last character, for as long as only styles have changed since.
    struct Printed {
        Position position;
        char32_t character;
        int width;
    };
    std::optional<Printed> m_printed;
    /// The row that text is going to, or -1 between runs of text.
    int m_printingRow = -1;
    /// A character has filled the last column, so the next one starts a new row.
    bool m_wrapPending = false;
    bool m_deletingLines = false;
};

} // namespace paddock::terminal
