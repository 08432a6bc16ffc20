#include "tests/setup/agents/stand_in.h"

#include "core/base/text/bytes.h"
#include "core/setup/agents/keystrokes.h"

namespace paddock::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// An agent with an input of its own, which draws while it works, and says nothing after Esc.
constexpr const char* standInAgent = R"python(#!/usr/bin/python3
import json, os, select, subprocess, sys, tty

def report(word, **fields):
    subprocess.run(["paddock-ask", "report", word], input=json.dumps(fields).encode())

def draw(text):
    os.write(1, ("\x1b[?2004h\x1b[H\x1b[2J" + text.replace("\r", "\r\n")).encode())

def do(prompt):
    report("working", prompt=prompt, conversation="one")
    if "ask" in prompt:
        report("question", question="Which?")
        draw("Which?\r1. ")
        if os.read(0, 100) == b"\x1b":
            return
    while "hold" in prompt and not os.path.exists("released"):
        if "--task" not in sys.argv:
            draw("Working\r> ")
        if select.select([0], [], [], 0.1)[0] and os.read(0, 100) == b"\x1b":
            return
    report("waiting", reply=" ".join(sys.argv[1:]))

if "--task" in sys.argv:
    report("tool", tool="Shell", detail="make \x1b[2Jall")
    do(sys.argv[-1])
    sys.exit(print("the result"))
tty.setraw(0)
if "--login" in sys.argv:
    draw("Paste your code: ")
    open("code", "wb").write(os.read(0, 100))
if "--" in sys.argv:
    do(sys.argv[-1])
text, pasting = "", False
while True:
    draw("> " + text if text else "> \x1b[2mSay something\x1b[0m\x1b[3G")
    keys = os.read(0, 1 << 20).decode()
    if pasting or keys.startswith("\x1b[200~"):
        pasting = "\x1b[201~" not in keys
        text += keys.replace("\x1b[200~", "").replace("\x1b[201~", "")
    elif keys == "\r":
        do(text.replace("\r", "\n").strip())
        text = ""
    else:
        text = "" if keys == "\x15" else text + keys
)python";

/// Marks turns with no profile.
constexpr const char* lineReader = R"sh(
say() { printf '{"%s": "%s"}' "$2" "$3" | paddock-ask report "$1"; }
while read -r line; do
    say working prompt "$line"
    case $line in ask*) say question question Which; read -r answer; line=$answer ;; esac
    case $line in hold*) read -r never ;; esac
    say waiting reply "$line"
done)sh";

class Prompts : public StandInTest {
protected:
    Prompts()
    {
        project.write("file", "text\n");
        home.write("bin/typist", standInAgent, 0755);
        const std::string common =
            "command = ['typist']\n[reports]\nprompt = ['prompt']\n"
            "[terminal]\nready = ['> {cursor}']\nsilent_task = true\n"
            "[run]\nresume = ['--resume={conversation}']\ntask = ['--task', '{task}']\n";
        writeProfile("typed", common);
        writeProfile("told", common + "prompt = ['--', '{prompt}']\nnext_prompt = ['--', '{prompt}']\n");
    }

    void run(const Words& options) const
    {
        Words words{"run", "--name", "box", "--detach"};
        words.insert(words.end(), options.begin(), options.end());
        succeed(words);
    }
    Words each(const std::string& key, const std::string& name = "box") const
    {
        Words values;
        for (const Json& turn : json({"turns", name, "--json"}))
            values.push_back(turn.at(key));
        return values;
    }
    bool becomes(const std::string& activity, int turns, const std::string& name = "box") const
    {
        return eventually(
            [&] {
                const Json shown = listed(name);
                return shown["activity"] == activity && shown["turns"] == turns;
            },
            60'000);
    }
    void type(const std::string& keys) const
    {
        must(connectApi().call("session.input",
                               {{"session", listed("box")["session"]}, {"data", text::toBase64(keys)}}));
    }
    bool shows(const std::string& words) const
    {
        return eventually([&] {
            const Json screen =
                must(connectApi().call("session.attach", {{"session", listed("box")["session"]}}));
            return text::fromBase64(screen.value("screen", ""))->contains(words);
        });
    }
};

TEST_F(Prompts, AFirstPromptStaysTextAndIsRepeatedOnlyByARerun)
{
    run({"--agent", "told", "--prompt=/clear the\r\n- \x1b[201~cache\x03\n"});
    ASSERT_TRUE(becomes("done", 1));
    EXPECT_THAT(each("prompt"), ElementsAre("\\/clear the\n- [201~cache"));
    succeed({"rerun", "box", "--name", "again", "--detach"});
    ASSERT_TRUE(becomes("done", 1, "again"));
    EXPECT_EQ(each("prompt", "again"), each("prompt"));

    succeed({"stop", "box"});
    succeed({"start", "box", "--detach", "--new-conversation"});
    succeed({"send", "box", "next one"});
    ASSERT_TRUE(becomes("done", 2));
    EXPECT_EQ(each("prompt").back(), "next one");
}

TEST_F(Prompts, OneThatCannotBeTakenIsRefused)
{
    const auto refusal = [&](Words words) {
        words.insert(words.begin(), "run");
        const Outcome outcome = paddock(words);
        EXPECT_EQ(outcome.status, 125) << outcome;
        return outcome.err;
    };
    EXPECT_THAT(refusal({"--prompt", "x"}), HasSubstr("needs an agent"));
    EXPECT_THAT(refusal({"--agent", "told", "--prompt", " \x1b\n"}), HasSubstr("is empty"));
    EXPECT_THAT(refusal({"--agent", "told", "--prompt", "x", "--task", "y"}), HasSubstr("one or the other"));
    EXPECT_THAT(refusal({"--agent", "told", "--prompt", "x", "--", "do this"}), HasSubstr("give only one"));
    EXPECT_THAT(refusal({"--agent", "told", "--prompt", "x"}), HasSubstr("needs a terminal"));
    environment["SHELL"] = "/bin/sh";
    run({"--", "/bin/sh"});
    EXPECT_THAT(paddock({"send", "box", "rm file"}).err, HasSubstr("has no agent"));
    succeed({"run", "--name", "once", "--", "true"});
    EXPECT_THAT(paddock({"send", "once", "again"}).err, HasSubstr("has no agent"));
}

TEST_F(Prompts, NothingIsTypedIntoALoginAQuestionOrADraft)
{
    run({"--agent", "typed", "--prompt", "first\nof two lines", "--", "--login"});
    ASSERT_TRUE(shows("Paste your code"));
    EXPECT_THAT(listed("box")["notices"].dump(), HasSubstr("1 prompt"));
    type("mine");
    ASSERT_TRUE(becomes("done", 1));
    EXPECT_EQ(succeed({"exec", "box", "--", "cat", "code"}), "mine");

    ASSERT_TRUE(shows("Say something"));
    type("half");
    ASSERT_TRUE(shows("half"));
    EXPECT_THAT(paddock({"send", "box", "lost"}).err, HasSubstr("begun to type"));
    type("\x15");
    ASSERT_TRUE(shows("Say something"));
    EXPECT_EQ(paddock({"send", "box", "-"}, "ask \x1b[201~\rme, and hold\n").status, 0);
    ASSERT_TRUE(becomes("asks", 2));
    EXPECT_THAT(paddock({"send", "box", "lost"}).err, HasSubstr("asking a question"));
    ASSERT_TRUE(shows("Which?"));
    type("1");
    EXPECT_TRUE(becomes("working", 2));
    EXPECT_THAT(each("prompt"), ElementsAre("first\nof two lines", "ask [201~\nme, and hold"));
}

TEST_F(Prompts, TheyWaitForTheTurnsEndAcrossDaemonsAndAreNotLostInSilence)
{
    run({"--agent", "told", "--prompt", "hold on"});
    ASSERT_TRUE(becomes("working", 1));
    succeed({"send", "box", "second"});
    EXPECT_THAT(paddock({"send", "box", "--", "-third"}).err, HasSubstr("2 prompts"));
    succeed({"daemon", "restart"});
    succeed({"exec", "box", "--", "touch", "released"});
    ASSERT_TRUE(becomes("done", 3));
    EXPECT_THAT(each("prompt"), ElementsAre("hold on", "second", "-third"));
    EXPECT_THAT(each("state"), ElementsAre("done", "done", "done"));
    EXPECT_THAT(listed("box")["notices"], IsEmpty());

    succeed({"exec", "box", "--", "rm", "released"});
    succeed({"send", "box", "hold again"});
    succeed({"send", "box", "never sent"});
    succeed({"stop", "box"});
    EXPECT_THAT(listed("box")["notices"].dump(), AllOf(HasSubstr("never sent"), Not(HasSubstr("Waiting"))));
}

TEST_F(Prompts, AStoppedAgentGoesOnInItsConversationAndATaskIsNotDoneAgain)
{
    run({"--agent", "told", "--task", "hold the job", "--", "--model=m"});
    ASSERT_TRUE(becomes("working", 1));
    EXPECT_TRUE(shows("Shell make"));
    EXPECT_TRUE(shows("> hold the job"));
    EXPECT_THAT(paddock({"send", "box", "early"}).err, HasSubstr("unattended task"));
    paddock({"exec", "box", "--", "touch", "released"});
    ASSERT_TRUE(eventually([&] { return listed("box")["state"] == "stopped"; }));

    succeed({"exec", "box", "--", "true"});
    succeed({"send", "box", "go on"});
    ASSERT_TRUE(becomes("done", 2));
    EXPECT_EQ(each("reply").back(), "--model=m --resume=one -- go on");

    succeed({"rewind", "box", "1"});
    succeed({"send", "box", "another way"});
    ASSERT_TRUE(becomes("done", 1));
    EXPECT_THAT(each("prompt"), ElementsAre("another way"));
    EXPECT_EQ(succeed({"run", "--rm", "--agent", "told", "--task", "in a pipe"}), "the result\n");
}

TEST_F(Prompts, EscEndsATurnOrAQuestionThatNoHookEnds)
{
    run({"--agent", "told", "--prompt", "hold on"});
    ASSERT_TRUE(shows("Working"));
    type("\x1b");
    ASSERT_TRUE(becomes("idle", 1));
    succeed({"send", "box", "ask me"});
    ASSERT_TRUE(shows("Which?"));
    type("\x1b");
    ASSERT_TRUE(becomes("idle", 2));
    EXPECT_THAT(each("state"), ElementsAre("interrupted", "interrupted"));
}

TEST_F(Prompts, AScriptGetsEachAsOneLine)
{
    run({"--", "sh", "-c", lineReader});
    succeed({"send", "box", "/one\ntwo"});
    ASSERT_TRUE(becomes("done", 1));
    EXPECT_THAT(paddock({"send", "box", std::string(5000, 'x')}).err, HasSubstr("4,095"));
    succeed({"stop", "box"});
    succeed({"send", "box", "ask"});
    ASSERT_TRUE(becomes("asks", 2));
    EXPECT_THAT(paddock({"send", "box", "lost"}).err, HasSubstr("asking a question"));
    type("hold\r");
    ASSERT_TRUE(becomes("working", 2));
    type("\x1b");
    ASSERT_TRUE(becomes("idle", 2));
    EXPECT_THAT(each("prompt"), ElementsAre("/one two", "ask"));

    Running piped = start({"run", "--name", "piped", "--", "sh", "-c", std::string("echo up") + lineReader});
    piped.await("up");
    succeed({"send", "piped", "through a pipe"});
    EXPECT_TRUE(becomes("done", 1, "piped"));
    EXPECT_EQ(piped.finish().status, 0);
}

TEST(Keystrokes, AreKnownInEveryEncoding)
{
    using agents::readKeystrokes;
    for (const char* keys :
         {"\x1b", "\x1b\x1b", "\x03", "\x1b[27u", "\x1b[27;1:1u", "\x1b[99;5u", "\x1b[27;5;99~"})
        EXPECT_TRUE(readKeystrokes(keys, 0).cancels) << keys;
    for (const char* keys :
         {"c", "\x1b[A", "\x1bOA", "\x1b[99u", "\x1b[I", "\033b", "\x1b[200~\x03\x1b[201~", "\x1b["})
        EXPECT_FALSE(readKeystrokes(keys, 0).cancels) << keys;
    EXPECT_FALSE(readKeystrokes("\x1b[<35;4;5M\x1b[O", 0).any);
    EXPECT_EQ(readKeystrokes("é\x1b[Db\x7f", 2).unentered, 3U);
    EXPECT_EQ(readKeystrokes("\x1b[200~a\r\x1b[201~", 0).unentered, 2U);
    EXPECT_EQ(readKeystrokes("a\x1b[13u", 2).unentered, 0U);
}

} // namespace
} // namespace paddock::test
