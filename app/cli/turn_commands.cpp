#include "app/cli/daemon_link.h"
#include "app/cli/dependencies.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "core/api/types/compare.h"
#include "core/api/types/tasks.h"
#include "core/api/types/turns.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <charconv>

namespace paddock::cli {
namespace {

struct TurnArguments {
    std::string name;
    std::string number;
    std::string newName;
    bool json = false;
    bool fork = false;
    bool title = false;
};

Result<int> turnNumber(const std::string& written)
{
    int number = 0;
    const char* end = written.data() + written.size();
    if (std::from_chars(written.data(), end, number).ptr != end || number < 1)
        return fail(Error::Code::Invalid,
                    '"' + written + "\" is not the number of a turn; they count from 1");
    return number;
}

void printWords(const std::string& lead, const std::string& words)
{
    bool first = true;
    for (const auto& line : text::split(words, '\n'))
        printLine((std::exchange(first, false) ? lead : std::string(lead.size(), ' ')) + line);
}

std::string resultOf(const api::TurnCommand& command)
{
    if (command.denied)
        return "denied";
    if (!command.exitCode)
        return "no result";
    return *command.exitCode == 0 ? "ok" : "exit " + std::to_string(*command.exitCode);
}

void printTurn(const api::Turn& turn)
{
    std::vector<std::string> facts{"Turn " + std::to_string(turn.number), nameOf(turn.state),
                                   text::count(turn.files.size(), "file") + " +" +
                                       std::to_string(turn.lines.added) + " -" +
                                       std::to_string(turn.lines.removed)};
    if (turn.tokens > 0)
        facts.push_back(text::count(turn.tokens, "token") +
                        (turn.tokensReported ? " (by the agent's count)" : ""));
    printLine(text::join(facts, ", "));
    printWords("  asked    ", turn.prompt);
    printWords("  it says  ", turn.reply);
    for (const auto& command : turn.commands)
        printLine("  ran      " + command.line + "  [" + resultOf(command) + ']');
    printWords("  packages ", text::join(packagesInFull(turn.dependencies, turn.packages), "\n"));
    printWords("  hosts    ", text::join(turn.hosts, ", "));
    for (const auto& request : turn.requests)
        printLine("  request  " + request.target + "  [" +
                  (!request.allowed   ? "no answer"
                   : *request.allowed ? "allowed"
                                      : "denied") +
                  ']');
    if (!turn.untested.empty())
        printLine("  changed after the last test run: " + text::join(turn.untested, ", "));
    printWords("  ", turn.problem);
}

Result<int> listTurns(const TurnArguments& arguments)
{
    const auto turns = TRY(callDaemon(api::TurnList{arguments.name}));
    if (arguments.json)
        printJson(turns);
    else if (turns.empty())
        say(arguments.name + " has had no turn; one begins with each prompt that its agent gets");
    else
        std::ranges::for_each(turns, printTurn);
    return exit_status::done;
}

Result<int> rewindTurn(const TurnArguments& arguments)
{
    const int number = TRY(turnNumber(arguments.number));
    if (arguments.fork) {
        const auto name = TRY(callDaemon(api::TurnFork{arguments.name, number})).name;
        printLine(name);
        say("it stands before turn " + arguments.number + "; `paddock send " + name +
            " TEXT` gives it a prompt");
        return exit_status::done;
    }
    const auto rewound = TRY(callDaemon(api::TurnRewind{arguments.name, number, TRY(ownContext())}));
    const bool remembers = !rewound.conversation && !rewound.sandbox.agent.empty();
    say("back before turn " + arguments.number +
        (remembers ? ", but only the files: " + rewound.sandbox.program + " still remembers it" : "") +
        "; `paddock restore " + arguments.name + ' ' + rewound.backup + "` takes that back");
    if (rewound.exportsSince > 0)
        say("what you have exported since stays where it went; `paddock undo " + arguments.name +
            "` takes back " +
            (rewound.exportsSince == 1
                 ? "that export"
                 : "each of those " + std::to_string(rewound.exportsSince) + " exports"));
    sayUnsentPrompts(rewound.sandbox);
    if (rewound.notRestarted.empty())
        return exit_status::done;
    return fail(Error::Code::State, "it did not start again: " + rewound.notRestarted);
}

Result<int> renameSandbox(const TurnArguments& arguments)
{
    api::SandboxRename params{arguments.name};
    (arguments.title ? params.title : params.name) = arguments.newName;
    const auto renamed = callDaemon(params);
    if (!renamed && !arguments.title && arguments.newName.contains(' '))
        return fail(renamed.error().code(),
                    renamed.error().message() + "; with --title, it becomes the title");
    TRY(Result(renamed));
    return exit_status::done;
}

} // namespace

void sayUnsentPrompts(const api::Sandbox& sandbox)
{
    for (const auto& notice : sandbox.notices)
        if (notice.contains(" prompt was not sent"))
            say(notice);
}

Result<api::Points> pointsOfTurn(const std::string& sandbox, const std::string& number)
{
    const int wanted = TRY(turnNumber(number));
    const auto turns = TRY(callDaemon(api::TurnList{sandbox}));
    const auto turn = std::ranges::find(turns, wanted, &api::Turn::number);
    if (turn == turns.end())
        return fail(Error::Code::NotFound, '"' + sandbox + "\" has no turn " + number + "; `paddock turns " +
                                               sandbox + "` lists them");
    if (turn->from.empty() || turn->to.empty())
        return fail(Error::Code::State, "there is no diff of turn " + number + ". " + turn->problem);
    return api::Points{sandbox, turn->from, turn->to};
}

void addTurnCommands(Command top)
{
    const auto arguments = std::make_shared<TurnArguments>();
    top.command("turns", "Show each prompt, what the agent says of it, and what Paddock saw")
        .sandboxToRead(arguments->name)
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return listTurns(*arguments); });
    top.command("rewind", "Take files and conversation back to just before a turn")
        .sandbox(arguments->name)
        .option("turn", "K", arguments->number, "The first turn to take back")
        .flag("--fork", arguments->fork, "Do it in a new sandbox, and leave this one as it is")
        .action([arguments] { return rewindTurn(*arguments); });
    top.command("rename", "Give a sandbox another name")
        .sandbox(arguments->name)
        .option("new", "NEW", arguments->newName, "What to call it")
        .flag("--title", arguments->title, "Change the title that lists show, and keep the name")
        .action([arguments] { return renameSandbox(*arguments); });
}

} // namespace paddock::cli
