#pragma once

#include "core/api/types/event.h"
#include "core/isolation/limits/limits.h"
#include "core/isolation/watcher/process_table.h"
#include "core/network/gate/events.h"
#include "core/network/http/interceptor.h"
#include "core/supervisor/protocol/session.h"

/// All that a runner tells the daemon. A sandbox may have subverted it, so every word is hostile.
namespace paddock::runner {

// ---- Reports, which the runner keeps until they are acknowledged, and sends again to the next daemon

/// The command rules held or denied a command, or one that was held is decided.
struct CommandRuled {
    watch::ExecEvent command;
    policy::Verdict verdict = policy::Verdict::Deny;
    std::string rule;
};
struct SecretUsed {
    std::string name;
    std::string host;
};
/// The word after `paddock-ask report`.
enum class HookWord : std::uint8_t { Tool, Working, Waiting, Question, Interrupted };
constexpr auto namesOf(HookWord)
{
    return std::array{"tool", "working", "waiting", "question", "interrupted"};
}
/// What an agent's hook said.
struct HookReport {
    HookWord word{};
    std::string conversation;
    std::string tool;
    std::string detail;
    std::string text; ///< The prompt, the reply or the question, by the word.
    std::uint32_t tokens = 0;

    bool beginsTurn() const { return word == HookWord::Working && !text.empty(); }
    bool endsTurn() const { return word == HookWord::Waiting || word == HookWord::Interrupted; }
};
/// With no daemon for this long, a hook stops waiting for its checkpoint.
constexpr std::chrono::seconds hookPatience{5};
struct TokensUsed {
    std::uint64_t inRun = 0; ///< All that the gate has counted so far.
    bool isShort = false;    ///< A model's reply has just ended without naming any.
};
struct Output {
    std::uint32_t command = 0;
    session::Stream stream{};
    std::uint64_t before = 0;           ///< How many bytes the command had written, to all its streams.
    std::uint64_t beforeOnTerminal = 0; ///< And to its terminal alone.
    std::string bytes;
};
struct Resized {
    std::uint32_t command = 0;
    session::Size size;
};
struct CommandEnded {
    std::uint32_t command = 0;
    session::Exit exit;
    std::optional<session::Screen> screen;
};
/// Every process has gone, and this is the last report.
struct RunEnded {
    api::EndReason reason{};
    std::optional<Error> failure;
};

struct Report {
    using Body = std::variant<watch::ExecEvent, watch::ExitEvent, gate::ConnectEvent, gate::DisconnectEvent,
                              http::RequestEvent, limits::Alert, CommandRuled, SecretUsed, HookReport, Output,
                              Resized, CommandEnded, RunEnded, TokensUsed>;
    std::uint64_t number = 0; ///< Counts from 1 in each run.
    std::int64_t time = 0;
    Body body;
};

// ---- Questions, which wait until they are answered or withdrawn, and are put again to the next daemon

struct Verdict {
    bool allow = false;
    std::string rule;
};
/// What paddock-ask prints, and its exit status.
struct Outcome {
    std::int32_t status = 0;
    std::string output;
    std::string errors;
};

namespace status {
constexpr int granted = 0;
constexpr int denied = 1;
constexpr int usage = 2;
constexpr int timedOut = 124;
/// For a host command, whose own status is passed on.
constexpr int notRun = 126;
} // namespace status

/// An answer for longer than once comes as new rules instead.
struct HeldConnection {
    using Answer = Verdict;
    gate::ConnectEvent event;
};
struct HeldRequest {
    using Answer = Verdict;
    http::Question request;
};
struct HeldCommand {
    using Answer = Verdict;
    watch::ExecEvent command;
    std::string realPath;
    policy::Decision decision;
};
/// What an agent asks for, on the command line or through a tool.
struct AgentRequest {
    using Answer = Outcome;
    std::string kind;
    std::vector<std::string> words;
    std::string folder; ///< The asker's working folder, for relative paths.
    std::string reason;
    std::optional<int> pid;
    std::string process; ///< The name of the program that started paddock-ask.
};
struct WhatIsAllowed {
    using Answer = Outcome;
};
struct WhatWasDenied {
    using Answer = Outcome;
    std::vector<std::string> latest;
};
/// It is answered once the checkpoints of all earlier hook reports are on disk.
struct AwaitCheckpoints {
    using Answer = Outcome;
};
/// For a host whose TLS is opened.
struct NeedLeaf {
    using Answer = Result<std::string>;
    policy::Host host;
};
/// For a mock that another sandbox serves. A good answer comes with a connected socket.
struct NeedService {
    using Answer = Result<>;
    std::string sandbox;
    std::uint16_t port = 0;
};

struct Question {
    using Body = std::variant<HeldConnection, HeldRequest, HeldCommand, AgentRequest, WhatIsAllowed,
                              WhatWasDenied, AwaitCheckpoints, NeedLeaf, NeedService>;
    std::uint64_t id = 0;
    std::vector<std::vector<std::string>> ancestry; ///< Command lines, from the asking program upwards.
    Body body;
};
struct Withdrawn {
    std::uint64_t question = 0;
};

// ---- What only the present daemon hears

/// `bytes` hold a Result of the order's `Reply`.
struct Reply {
    std::uint64_t call = 0;
    std::string bytes;
};

/// The first message to a daemon that adopts it.
struct Presence {
    struct Command {
        std::uint32_t id = 0;
        std::string session;
        std::string program;
        bool main = false;
        std::optional<session::Size> terminal;
        std::int64_t started = 0;
        std::uint64_t input = 0;  ///< How many bytes its standard input has taken, if that is a pipe.
        std::uint64_t output = 0; ///< As Output::before.
        bool readsPipe = false;
        bool unattended = false;
    };
    std::vector<Command> commands; ///< Also those whose end is not yet acknowledged.
    std::uint32_t lastCommand = 0;
    std::uint64_t lastReport = 0;
    bool suspended = false;
};

struct CommandNote {
    enum class Kind : std::uint8_t {
        Notice,    ///< A sentence for whoever started it.
        Clipboard, ///< It would like this text on the user's clipboard.
        Bell,      ///< With the words of a notification, if any.
        Stopped,
        WantsKeys, ///< Its standard input is a pipe, yet it reads keys, as a pager does.
    };
    std::uint32_t command = 0;
    Kind kind{};
    std::string text;
};

/// A connection to a forward has reached its server.
struct Visited {
    std::uint16_t hostPort = 0;
};

/// It has begun to end, and starts no more commands.
struct Ending {};

using Message = std::variant<Report, Question, Withdrawn, Reply, Presence, CommandNote, Visited, Ending>;

/// A full screen with its scrollback is the largest.
constexpr std::uint32_t messageLimit = 64 << 20;
/// For all but replies and the ends of commands.
constexpr std::size_t usualMessageLimit = 4 << 20;
/// In all the lists of one message.
constexpr std::size_t mostItems = 256 << 10;
/// What a report takes in runner and daemon besides its bytes.
constexpr std::size_t costOfReport = 256;
constexpr std::size_t mostQuestions = 4096;
constexpr std::size_t mostCommands = 256;

std::string encode(const Message& message);
Result<Message> decodeMessage(std::string_view bytes);

} // namespace paddock::runner
