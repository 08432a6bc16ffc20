#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What a terminal shows, as plain values.
namespace paddock::terminal {

struct Color {
    enum Kind : std::uint8_t { Default, Indexed, Rgb };
    Kind kind = Default;
    std::uint8_t red = 0; ///< Or the index.
    std::uint8_t green = 0;
    std::uint8_t blue = 0;

    bool operator==(const Color&) const = default;
};

struct Style {
    enum Flag : std::uint16_t {
        Bold = 1,
        Faint = 2,
        Italic = 4,
        Underline = 8,
        Reverse = 16,
        Hidden = 32,
        Strike = 64
    };
    Color foreground;
    Color background;
    std::uint16_t flags = 0;
    std::uint16_t link = 0; ///< See Screen::link().

    bool has(Flag flag) const { return (flags & flag) != 0; }
    bool operator==(const Style&) const = default;
};

struct Cell {
    Style style;
    /// A character and its combining marks in UTF-8, padded with zeros.
    std::array<char, 11> bytes{' '};
    /// 2 for a wide character, and 0 for the cell that it covers.
    std::uint8_t width = 1;

    std::string_view text() const;
    /// Text that does not fit is left out.
    void append(std::string_view utf8);
    bool operator==(const Cell&) const = default;
};

/// Cells past the end of `cells` are blank, on the background `tail`. Erasing a line is therefore as
/// cheap on a wide terminal as on a narrow one.
struct Row {
    std::vector<Cell> cells;
    Color tail;
    bool wrapped = false; ///< The line goes on in the next row.

    Cell at(int col) const;
    int size() const { return static_cast<int>(cells.size()); }
    /// The text of the columns from `begin` up to `end`, without the blanks that end a line.
    std::string text(int begin = 0, int end = 1 << 30) const;

    void put(int col, const Cell& cell);
    void erase(int begin, int end, Color background, int cols);
    /// Inserts `count` blanks at a column or, if it is negative, deletes cells there.
    void shift(int col, int count, Color background, int cols);
    void truncate(int cols);

private:
    void extend(int cols);
    void splitWideAt(int col);
};

struct Position {
    int row = 0;
    int col = 0;

    auto operator<=>(const Position&) const = default;
};

/// How many cells a character takes: 0, 1 or 2, by the C library's tables, as programs reckon it.
int cellWidth(char32_t character);

} // namespace paddock::terminal
