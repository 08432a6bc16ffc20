// Turning a Screen back into the bytes that draw it.
#include "core/base/terminal/screen.h"
#include "core/base/terminal/sgr.h"

namespace paddock::terminal {

class Screen::Painter {
public:
    explicit Painter(const Screen& screen) : m_screen(screen) {}

    std::string paint()
    {
        const auto& [main, alternate] = m_screen.m_pages;
        for (int index = 0; index < m_screen.m_scrollback.size(); ++index)
            paintRow(m_screen.m_scrollback.at(index));
        for (const auto& row : main.rows)
            paintRow(row);
        if (m_screen.m_alternate) {
            save(main.saved, "\x1b[?1049h");
            m_out += "\x1b[H";
            m_previous.reset();
            for (const auto& row : alternate.rows)
                paintRow(row);
        }
        save(m_screen.page().saved, "\x1b"
                                    "7");
        if (!m_screen.m_title.empty())
            m_out += "\x1b]2;" + m_screen.m_title + "\x1b\\";
        m_out += m_screen.layoutSequences();
        paintCursorAndModes();
        return std::move(m_out);
    }

private:
    struct RowEnd {
        int size;
        Color tail;
        bool wrapped;
    };

    /// Rows follow each other as they would have been printed, so that the scrollback scrolls off and the
    /// receiver knows which lines go on in the next row.
    void paintRow(const Row& row)
    {
        const int cols = m_screen.m_cols;
        const bool continues = m_previous && m_previous->wrapped;
        if (continues) {
            const int room = cols - m_previous->size;
            if (room > 1 || (room == 1 && row.at(0).width != 2)) {
                setStyle({.background = m_previous->tail});
                m_out.append(room, ' ');
            }
        } else if (m_previous) {
            setStyle({});
            m_out += "\r\n";
        }
        const int size = continues ? std::max(row.size(), 1) : row.size();
        for (int col = 0; col < size; ++col)
            paintCell(row.at(col));
        // A row that a wrap scrolled in has the background of that moment.
        if (size < cols && (continues || row.tail != Color{})) {
            setStyle({.background = row.tail});
            m_out += "\x1b[K";
        }
        m_previous = {size, row.tail, row.wrapped};
    }

    void paintCell(const Cell& cell)
    {
        if (cell.width > 0) {
            setStyle(cell.style);
            m_out += cell.text();
        }
    }

    void save(const SavedCursor& saved, std::string_view sequence)
    {
        moveTo(saved.position);
        setStyle(saved.pen);
        const bool plain = saved.characters == Modes::Characters{};
        m_out += plain ? "" : saved.characters.sequences();
        m_out += sequence;
        m_out += plain ? "" : Modes::Characters{}.sequences();
        setStyle({});
    }

    void paintCursorAndModes()
    {
        Modes modes = m_screen.m_modes;
        const int top = modes.origin ? m_screen.m_top : 0;
        const Position cursor = m_screen.cursor();
        if (!m_screen.m_wrapPending) {
            m_out += modes.sequences();
            moveTo({cursor.row - top, cursor.col});
        } else {
            // Only printing the last character again leaves a wrap pending. The modes that would move the
            // cursor come before it, and those that would alter the character after.
            m_out += Modes{.origin = modes.origin}.sequences();
            moveTo({cursor.row - top, cursor.col});
            paintCell(m_screen.page().rows[cursor.row].at(cursor.col));
            modes.origin = false;
            m_out += modes.sequences();
        }
        setStyle(m_screen.m_pen);
    }

    void moveTo(Position position)
    {
        m_out += "\x1b[" + std::to_string(position.row + 1) + ';' + std::to_string(position.col + 1) + 'H';
    }

    void setStyle(Style style)
    {
        // A style or link in every cell could make the result too large for one message.
        if (m_out.size() > (8 << 20))
            style = {};
        if (m_out.size() > (3 << 20))
            style.link = 0;
        if (style.link != m_style.link)
            m_out += "\x1b]8;;" + std::string(m_screen.link(style.link)) + "\x1b\\";
        m_style.link = style.link;
        if (style != m_style)
            m_out += "\x1b[" + sgrParameters(style) + 'm';
        m_style = style;
    }

    const Screen& m_screen;
    std::string m_out;
    Style m_style;
    std::optional<RowEnd> m_previous;
};

std::string Screen::repaint() const
{
    return Painter(*this).paint();
}

} // namespace paddock::terminal
