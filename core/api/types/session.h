#pragma once

#include "core/api/types/sandbox.h"

/// A session is one command and its streams.
namespace paddock::api {

enum class OutputStream { Terminal, Stdout, Stderr };
constexpr auto namesOf(OutputStream)
{
    return std::array{"terminal", "stdout", "stderr"};
}

/// A terminal's content.
struct Screen {
    int rows = 0;
    int cols = 0;
    Bytes repaint;

    void fields(auto& visit)
    {
        visit("rows", rows, "The terminal's height");
        visit("cols", cols, "Its width");
        visit("screen", repaint, "Repaints the scrollback and screen on a fresh terminal of that size");
    }
};

struct SessionAttach {
    static constexpr Method method{"session.attach", "Get a command's screen, and follow its output",
                                   "The session's notifications follow while it runs. The last screen of a "
                                   "main command can be read after it has ended."};
    std::string session;
    std::optional<std::int64_t> received;

    void fields(auto& visit)
    {
        visit("session", session, required, "The session's id");
        visit(
            "received", received, Range{0, std::int64_t{1} << 52},
            "For the client that started the command, after the daemon has restarted: how many bytes of "
            "`session.output` it has had. The rest follows in place of a screen, then the exit, and the "
            "client owns the command again. The new daemon waits for as long as that client's process lives, "
            "or ten seconds for one on the WebSocket. If the reply has an `exit`, the rest is no longer "
            "kept");
    }

    struct Reply {
        bool terminal = false;
        Screen screen;
        std::optional<Exit> exit;
        std::int64_t input = 0;

        void fields(auto& visit)
        {
            visit("terminal", terminal, "Whether the command has a terminal. If not, the screen is empty");
            screen.fields(visit);
            visit("exit", exit, "Null while it runs");
            visit("input", input, "If its standard input is a pipe, how many bytes that has been given");
        }
    };
};

struct SessionDetach {
    static constexpr Method method{"session.detach",
                                   "End a session's notifications, and let its command go on"};
    std::string session;

    void fields(auto& visit) { visit("session", session, required, "The session's id"); }
    using Reply = Empty;
};

struct SessionInput {
    static constexpr Method method{
        "session.input", "Write to a command's input",
        "It answers when the bytes are written, so wait for that before sending much more."};
    std::string session;
    Bytes data;
    bool keys = false;
    std::optional<int> rows;
    std::optional<int> cols;

    void fields(auto& visit)
    {
        visit("session", session, required, "The session's id");
        visit("data", data, required, "The bytes");
        visit("keys", keys, "Write to the terminal, although standard input is a pipe");
        visit("rows", rows, terminalSides, "The caller's height. The last client to type sets the size");
        visit("cols", cols, terminalSides, "With `rows`, its width");
    }
    using Reply = Empty;
};

struct SessionResize {
    static constexpr Method method{"session.resize", "Set the size and colours of a command's terminal"};
    std::string session;
    TerminalOptions terminal;

    void fields(auto& visit)
    {
        visit("session", session, required, "The session's id");
        terminal.fields(visit);
    }
    using Reply = Empty;
};

struct SessionClose {
    static constexpr Method method{"session.close", "Close one of a command's pipes"};
    std::string session;
    Pipe stream = Pipe::Stdin;

    void fields(auto& visit)
    {
        visit("session", session, required, "The session's id");
        visit("stream", stream, required, "Which one");
    }
    using Reply = Empty;
};

struct SessionGive {
    static constexpr Method method{"session.give", "Hand a file to a command",
                                   "The sandbox gets a read-only copy, which lasts until it stops."};
    std::string session;
    std::string name;
    Bytes data;

    void fields(auto& visit)
    {
        visit("session", session, required, "The session's id");
        visit("name", name, required, "The file's name. What a shell would act on is replaced");
        visit("data", data, required, "Its content");
    }

    struct Reply {
        std::string path;

        void fields(auto& visit) { visit("path", path, "Of the copy, in the sandbox"); }
    };
};

struct SessionSignal {
    static constexpr Method method{"session.signal", "Signal a command's process group"};
    std::string session;
    int signal = 0;

    void fields(auto& visit)
    {
        visit("session", session, required, "The session's id");
        visit("signal", signal, required, Range{1, 64}, "The signal's number");
    }
    using Reply = Empty;
};

struct SessionOutput {
    static constexpr Topic topic{
        "session.output", "A command has written something",
        "A terminal's queries and clipboard requests are taken out: Paddock answers the first."};
    std::string session;
    OutputStream stream = OutputStream::Terminal;
    Bytes data;

    void fields(auto& visit)
    {
        visit("session", session, "The session's id");
        visit("stream", stream, "Where it wrote");
        visit("data", data, "The bytes");
    }
};

struct SessionClipboard {
    static constexpr Topic topic{"session.clipboard", "A program would like some text on the clipboard",
                                 "Ask the user first."};
    std::string session;
    std::string text;

    void fields(auto& visit)
    {
        visit("session", session, "The session's id");
        visit("text", text, "That text");
    }
};

struct SessionResized {
    static constexpr Topic topic{"session.resized", "A command's terminal has a new size",
                                 "It comes in order with the output."};
    std::string session;
    int rows = 0;
    int cols = 0;

    void fields(auto& visit)
    {
        visit("session", session, "The session's id");
        visit("rows", rows, "Its height");
        visit("cols", cols, "Its width");
    }
};

struct SessionRepaint {
    static constexpr Topic topic{"session.repaint",
                                 "The client fell behind, and starts again from a fresh terminal"};
    std::string session;
    Screen screen;

    void fields(auto& visit)
    {
        visit("session", session, "The session's id");
        screen.fields(visit);
    }
};

struct SessionNotice {
    static constexpr Topic topic{"session.notice",
                                 "A sentence for the user, about a request, a denial or a limit"};
    std::string session;
    std::string message;

    void fields(auto& visit)
    {
        visit("session", session, "The session's id");
        visit("message", message, "The sentence");
    }
};

struct SessionKeys {
    static constexpr Topic topic{"session.keys",
                                 "A command whose standard input is a pipe reads keys from its terminal too",
                                 "A pager does that."};
    std::string session;

    void fields(auto& visit) { visit("session", session, "The session's id"); }
};

struct SessionStopped {
    static constexpr Topic topic{"session.stopped", "Job control has stopped a command",
                                 "Input or `SIGCONT` continues it."};
    std::string session;

    void fields(auto& visit) { visit("session", session, "The session's id"); }
};

struct SessionExit {
    static constexpr Topic topic{"session.exit", "A command has ended", "It comes after the last output."};
    std::string session;
    Exit exit;

    void fields(auto& visit)
    {
        visit("session", session, "The session's id");
        exit.fields(visit);
    }
};

} // namespace paddock::api
