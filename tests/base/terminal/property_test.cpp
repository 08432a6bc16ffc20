#include "core/base/terminal/outer_terminal.h"
#include "core/base/terminal/screen.h"
#include "core/base/terminal/sgr.h"
#include "core/base/text/bytes.h"

#include <gtest/gtest.h>
#include <random>

namespace paddock::terminal {
namespace {

/// Output that is mostly well formed, so that it gets past the parser, and leans towards every edge.
class Noise {
public:
    explicit Noise(unsigned seed) : m_random(seed) {}

    int below(int limit) { return static_cast<int>(m_random() % limit); }

    std::string next(int pieces)
    {
        std::string out;
        while (pieces-- > 0)
            out += piece();
        return out;
    }

private:
    std::string pick(std::initializer_list<const char*> choices)
    {
        return choices.begin()[below(static_cast<int>(choices.size()))];
    }
    char pickByte(std::string_view choices) { return choices[below(static_cast<int>(choices.size()))]; }
    std::string number()
    {
        return below(5) > 0 ? std::to_string(below(12)) : pick({"", "999", "99999999999999"});
    }

    std::string piece()
    {
        switch (below(16)) {
        case 0:
        case 1:
        case 2:
            return pick({"a", "quick ", "0123456789", "漢", "字🙂", "e\u0301",
                         "x\u0301\u0302\u0303\u0304\u0305\u0306"});
        case 3:
            return pick({"\r\n", "\n", "\r", "\b", "\t", "\x0e", "\x0f"});
        case 4:
        case 5:
        case 6:
            return "\x1b[" + number() + pickByte("@ABCDEFGIJKLMPSTXZ`abdeg");
        case 7:
            return "\x1b[" + number() + ';' + number() + pickByte("HHrst");
        case 8:
            return "\x1b[" +
                   pick({"", "1", "2;3", "41", "7;94", "38;5;99", "48;2;1;2;3", "38", "4:3", "38:2"}) + 'm';
        case 9:
            return "\x1b[" + pick({"4", "?1", "?6", "?7", "?25", "?47", "?69", "?1002", "?1049", "?2004"}) +
                   pickByte("hl");
        case 10:
            return '\x1b' + pick({"7", "8", "D", "E", "M", "H", "(0", "(B", ")0", "#6", "#8", "N", "="});
        case 11:
            return pick(
                {"\x1b]8;;http://a.test\a", "\x1b]8;;\a", "\x1b]2;t\a", "\x1b[>1u", "\x1b[<u", "\x1b[5 q"});
        case 12:
            return below(8) > 0 ? "\x1b[6n" : pick({"\x1b[!p", "\x1b\x63", "\x1b]", "\x1bP"});
        case 13: {
            std::string many = "\x1b[";
            for (int count = below(40); count > 0; --count)
                many += number() + pickByte(";;:");
            return many + static_cast<char>('@' + below(63));
        }
        default:
            return {static_cast<char>(below(256))};
        }
    }

    std::mt19937 m_random;
};

/// All that can be seen of a screen, as text.
std::string describe(const Screen& screen)
{
    std::string out;
    for (int index = -screen.history(); index < screen.rows(); ++index) {
        const Row row = screen.row(index);
        EXPECT_LE(row.size(), screen.cols());
        for (int col = 0; col < screen.cols(); ++col) {
            const Cell cell = row.at(col);
            EXPECT_EQ(cell.width == 2, row.at(col + 1).width == 0);
            out += cell.text();
            if (cell.style != Style{})
                out += '<' + sgrParameters(cell.style) + std::string(screen.link(cell.style.link)) + '>';
        }
        out += "|\n";
    }
    for (const int value :
         {screen.cursor().row, screen.cursor().col, screen.marginTop(), screen.marginBottom()})
        out += std::to_string(value) + ' ';
    return out + text::visible(screen.modes().sequences()) + sgrParameters(screen.pen()) + screen.title();
}

TEST(TerminalProperty, AClientThatFollowsTheOutputShowsTheSame)
{
    for (unsigned seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        Noise noise(seed);
        OuterTerminal host(noise.below(9), noise.below(14));
        OuterTerminal second(host.rows(), host.cols());
        Screen client(host.rows(), host.cols());
        for (int round = 0; round < 20; ++round) {
            const auto output = host.feed(noise.next(40)).output;
            client.write(output);
            // What has passed holds nothing more to take out or to answer.
            const auto again = second.feed(output);
            ASSERT_EQ(again.output, output);
            ASSERT_EQ(again.replies, "");
            if (noise.below(2) == 0) {
                host.resize(noise.below(9), noise.below(14));
                client.resize(host.rows(), host.cols());
            }
            ASSERT_LT(client.cursor().row, client.rows());
            ASSERT_LT(client.cursor().col, client.cols());
        }
        ASSERT_EQ(client.repaint(), host.repaint());
    }
}

TEST(TerminalProperty, ARepaintRestoresTheStateAndWhatFollows)
{
    for (unsigned seed = 0; seed < 600; ++seed) {
        SCOPED_TRACE(seed);
        Noise noise(seed);
        Screen original(1 + noise.below(8), 2 + noise.below(20));
        original.write(noise.next(60));
        if (noise.below(2) == 0)
            original.resize(1 + noise.below(8), 2 + noise.below(20));
        original.write(noise.next(noise.below(40)) + "\x18");

        Screen copy(original.rows(), original.cols());
        copy.write(original.repaint());
        ASSERT_EQ(describe(copy), describe(original));

        // The saved cursor, a pending wrap, tab stops and the hidden screen show only in what comes next.
        const auto more = "xy" + noise.next(15) + "\x18\x1b[?1049l";
        original.write(more);
        copy.write(more);
        ASSERT_EQ(describe(copy), describe(original));
    }
}

} // namespace
} // namespace paddock::terminal
