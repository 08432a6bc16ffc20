#include "core/base/terminal/input.h"
#include "core/base/terminal/outer_terminal.h"

#include <gtest/gtest.h>

namespace paddock::terminal {
namespace {

TEST(OuterTerminal, PassesDrawingUnchangedHoweverItIsCut)
{
    const std::string drawing = "\x1b[1;38;2;1;2;3mé漢\x1b[m\r\n\x1b[?1049h\x1b[2;5H\x1b]0;✳ title\a\x1b(0q"
                                "\x1b]8;id=1;https://example.test\x1b\\\x1b[?2004h\x1b[>1u\t\a";
    OuterTerminal terminal(5, 20);
    std::string output;
    for (const char byte : drawing)
        output += terminal.feed({&byte, 1}).output;
    EXPECT_EQ(output, drawing);
}

TEST(OuterTerminal, HoldsBackWhatIsIncomplete)
{
    OuterTerminal terminal(5, 20);
    EXPECT_EQ(terminal.feed("a\xe6\xbc").output, "a");
    EXPECT_EQ(terminal.feed("\xa2\x1b[3").output, "漢");
    EXPECT_EQ(terminal.feed("1m\xff").output, "\x1b[31m\ufffd");
}

TEST(OuterTerminal, AnswersQueriesItself)
{
    const std::vector<std::pair<std::string, std::string>> queries{
        {"\x1b[c", "\x1b[?62;22c"},
        {"\x1b[>c", "\x1b[>0;100;0c"},
        {"\x1b[5n", "\x1b[0n"},
        {"\x1b[6n", "\x1b[2;3R"},
        {"\x1b[?2026$p", "\x1b[?2026;2$y"},
        {"\x1b[?9999$p", "\x1b[?9999;0$y"},
        {"\x1b[>q", "\x1bP>|Paddock\x1b\\"},
        {"\x1b[18t", "\x1b[8;5;20t"},
        {"\x1b]11;?\a", "\x1b]11;rgb:1212/3434/5656\a"},
        {"\x1bP$qr\x1b\\", "\x1bP1$r1;5r\x1b\\"},
        {"\x1bP$qrm -rf\x1b\\", "\x1bP0$r\x1b\\"}};
    OuterTerminal terminal(5, 20);
    terminal.setColors(0xffffff, 0x123456);
    terminal.feed("\r\nab");
    for (const auto& [query, reply] : queries) {
        const auto fed = terminal.feed(query);
        EXPECT_EQ(fed.replies, reply);
        EXPECT_EQ(fed.output, "");
    }
}

TEST(OuterTerminal, ReportsAChangeOfSchemeOnlyToAProgramThatAsked)
{
    OuterTerminal terminal(5, 20);
    EXPECT_EQ(terminal.feed("\x1b[?996n").replies, "");
    EXPECT_EQ(terminal.setColors(0xffffff, 0x101010), "");
    EXPECT_EQ(terminal.feed("\x1b[?996n\x1b[?2031$p").replies, "\x1b[?997;1n\x1b[?2031;2$y");

    const auto fed = terminal.feed("\x1b[?2004;2031h\x1b[?2031$p");
    EXPECT_EQ(fed.output, "\x1b[?2004h");
    EXPECT_EQ(fed.replies, "\x1b[?2031;1$y");
    EXPECT_EQ(terminal.setColors(0xffffff, 0x101010), "");
    EXPECT_EQ(terminal.setColors(0x101010, 0xffffff), "\x1b[?997;2n");
    std::uint32_t background = 0;
    for (const std::string end : {"\x1b[?2031l", "\033c"}) {
        terminal.feed("\x1b[?2031h" + end);
        EXPECT_EQ(terminal.setColors(0xffffff, ++background), "");
    }
}

TEST(OuterTerminal, DropsWhatCouldActOnTheUsersTerminal)
{
    for (const std::string hostile : {"\x05",
                                      "\x1bZ",
                                      "\x1b[21t",
                                      "\x1b[3;0;0t",
                                      "\x1b[?u",
                                      "\x1b[=c",
                                      "\x1b[0x",
                                      "\x1b[?996n",
                                      "\x1b[?2048h",
                                      "\x1b[5i",
                                      "\x1b[?4m",
                                      "\x1b[1;1;1;1;1;1*y",
                                      "\x1b]52;c;aGk=\a",
                                      "\x1b]52;c;?\x1b\\",
                                      "\x1b]4;1;?\a",
                                      "\x1b]11;?\a",
                                      "\x1b]1337;File=:aGk=\a",
                                      "\x1b]7;file:///\a",
                                      "\x1b_Gt=f;L2V0Yw==\x1b\\",
                                      "\x1bP1000p\x1b\\",
                                      "\x1b]2;a\xc2\x9c\xc2\x9b\x63\a",
                                      "\xc2\x9b",
                                      "\x1b%@"}) {
        const auto fed = OuterTerminal(5, 20).feed("<" + hostile + ">");
        EXPECT_EQ(fed.output, "<>") << testing::PrintToString(hostile);
        EXPECT_EQ(fed.replies, "") << testing::PrintToString(hostile);
    }
    EXPECT_EQ(OuterTerminal(5, 20).feed("\x1b[?25;2048;1h").output, "\x1b[?25;1h");
    EXPECT_EQ(OuterTerminal(5, 20).feed("\x1b]0;" + std::string(100000, 'x') + "\aok").output, "ok");
}

TEST(OuterTerminal, HandsOverNotificationsAndClipboardTextWithoutPassingThemOn)
{
    const auto fed = [](const std::string& body) {
        auto result = OuterTerminal(5, 20).feed("\x1b]" + body + '\a');
        EXPECT_EQ(result.output + result.replies, "");
        return result;
    };
    EXPECT_EQ(fed("9;3 tests fail").call, "3 tests fail");
    EXPECT_EQ(fed("777;notify;Build;done; at last").call, "Build: done; at last");
    EXPECT_FALSE(fed("9;4;1;50").bell);
    EXPECT_EQ(fed("52;c;YRtbMjAxfg0KYg==").clipboard, "a[201~\nb");
    EXPECT_EQ(fed("52;c;?").clipboard, "");
    EXPECT_EQ(fed("52;;" + std::string(128 << 10, 'e')).clipboard.empty(), false);
    EXPECT_EQ(fed("52;;" + std::string(129 << 10, 'e')).clipboard, "");
}

TEST(OuterTerminal, TellsTheBellFromTheEndOfATitle)
{
    EXPECT_TRUE(OuterTerminal(5, 20).feed("\a").bell);
    EXPECT_FALSE(OuterTerminal(5, 20).feed("\x1b]0;title\a").bell);
}

TEST(Input, FollowsTheProgramsModes)
{
    EXPECT_EQ(encodeKey(Key::Up, 0, {}), "\x1b[A");
    EXPECT_EQ(encodeKey(Key::Up, 0, {.applicationCursor = true}), "\x1bOA");
    EXPECT_EQ(encodeKey(Key::Left, Ctrl, {}), "\x1b[1;5D");
    EXPECT_EQ(encodeKey(Key::Enter, Shift, {}), "\x1b\r");
    EXPECT_EQ(encodeKey(Key::Enter, Shift, {.keyboardFlags = {1}}), "\x1b[13;2u");
    EXPECT_EQ(encodeFunctionKey(1, 0), "\x1bOP");
    EXPECT_EQ(encodeFunctionKey(12, Shift), "\x1b[24;2~");
    EXPECT_EQ(encodeCharacter('c', Ctrl | Alt), "\x1b\x03");

    EXPECT_EQ(encodeMouse(MouseButton::Left, MouseAction::Press, {1, 2}, 0, {}), "");
    EXPECT_EQ(encodeMouse(MouseButton::Left, MouseAction::Press, {1, 2}, 0, {.mouse = 1000}), "\x1b[M #\"");
    EXPECT_EQ(encodeMouse(MouseButton::Left, MouseAction::Move, {1, 2}, 0, {.mouse = 1000}), "");
    EXPECT_EQ(encodeMouse(MouseButton::Right, MouseAction::Release, {1, 2}, Ctrl,
                          {.sgrMouse = true, .mouse = 1002}),
              "\x1b[<18;3;2m");
}

TEST(Input, PastedTextCannotLeaveItsBrackets)
{
    EXPECT_EQ(encodePaste("a\x1b[201~\x03\xc2\x9b\r\né\n", {.bracketedPaste = true}),
              "\x1b[200~a[201~\ré\r\x1b[201~");
    EXPECT_EQ(encodePaste("a\tb", {}), "a\tb");
}

} // namespace
} // namespace paddock::terminal
