#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "app/cli/selection.h"
#include "app/cli/user_terminal.h"
#include "core/api/types/comments.h"
#include "core/api/types/tasks.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <charconv>

namespace paddock::cli {
namespace {

struct CommentArguments {
    std::string sandbox;
    std::string place;
    std::string text;
    std::vector<std::string> resolve;
    std::vector<std::string> reopen;
    std::vector<std::string> remove;
    bool send = false;
    bool answer = false;
    bool json = false;

    bool changes() const
    {
        return send || !place.empty() || !resolve.empty() || !reopen.empty() || !remove.empty();
    }
};

Result<int> countedFromOne(std::string_view written, const std::string& complaint)
{
    int number = 0;
    const char* end = std::to_address(written.end());
    if (std::from_chars(std::to_address(written.begin()), end, number).ptr != end || number < 1)
        return fail(Error::Code::Invalid, complaint);
    return number;
}

Result<> writeComment(client::Connection& daemon, const CommentArguments& arguments)
{
    const auto complaint = '"' + arguments.place + "\" is no place; write PATH:LINE or PATH:FIRST-LAST";
    const auto colon = arguments.place.rfind(':');
    if (colon == std::string::npos || colon == 0)
        return fail(Error::Code::Invalid, complaint);
    const std::string lines = arguments.place.substr(colon + 1);
    const auto dash = lines.find('-');
    const int first = TRY(countedFromOne(lines.substr(0, dash), complaint));
    const int last = TRY(countedFromOne(lines.substr(dash + 1), complaint));
    const SelectionArguments file{.sandbox = arguments.sandbox, .paths = {arguments.place.substr(0, colon)}};
    const std::string path = TRY(file.chosen(daemon)).firstPath();
    const api::CommentAdd params{
        .sandbox = arguments.sandbox, .path = path, .line = last, .firstLine = first, .text = arguments.text};
    printLine(std::to_string(TRY(daemon.call(params)).id));
    return {};
}

Result<> changeComments(client::Connection& daemon, const CommentArguments& arguments)
{
    const auto idOf = [](const std::string& written) {
        return countedFromOne(written, '"' + written + "\" is not the id of a comment");
    };
    if (!arguments.place.empty())
        TRY(writeComment(daemon, arguments));
    for (const bool resolved : {true, false}) {
        for (const auto& written : resolved ? arguments.resolve : arguments.reopen) {
            const int id = TRY(idOf(written));
            TRY(daemon.call(api::CommentEdit{.sandbox = arguments.sandbox, .id = id, .resolved = resolved}));
        }
    }
    for (const auto& written : arguments.remove) {
        const int id = TRY(idOf(written));
        TRY(daemon.call(api::CommentRemove{arguments.sandbox, id}));
    }
    if (!arguments.send)
        return {};
    const auto context = TRY(ownContext());
    const auto reply = TRY(daemon.call(api::CommentSend{arguments.sandbox, context, terminalSize()}));
    say("sent " + text::count(reply.sent.size(), "comment") + "; `paddock comments " + arguments.sandbox +
        " --answer` shows what comes of it");
    for (const auto& notice : reply.sandbox.notices)
        if (notice.starts_with(api::SandboxSend::queuedNotice))
            say(notice);
    return {};
}

void printComment(const api::Comment& comment)
{
    constexpr std::array fates{"", ", its lines have changed", ", its lines are gone", ", on removed lines"};
    const auto fate = static_cast<std::size_t>(comment.fate);
    printLine(std::to_string(comment.id) + "  " + placeOf(comment) + "  " +
              (comment.resolved ? "resolved"
               : comment.sent   ? "sent"
                                : "not sent") +
              (fate < fates.size() ? fates.at(fate) : ""));
    for (const auto& line : comment.quote)
        printLine("   > " + line);
    for (const auto& line : text::split(comment.text, '\n'))
        printLine("   " + line);
}

Result<int> showAnswer(client::Connection& daemon, const CommentArguments& arguments)
{
    const auto points = TRY(daemon.call(api::ReviewPoints{arguments.sandbox, true}));
    if (points.answered)
        for (const auto& line : text::split(points.reply, '\n'))
            say("it says: " + line);
    return showComparison({arguments.sandbox, points.since}, arguments.json ? Shown::Json : Shown::Patch);
}

Result<int> runComments(const CommentArguments& arguments)
{
    if (arguments.place.empty() != arguments.text.empty()) {
        say("a comment takes both --add PATH:LINE and -m TEXT");
        return exit_status::usage;
    }
    auto daemon = TRY(connectDaemon());
    TRY(changeComments(daemon, arguments));
    if (arguments.answer)
        return showAnswer(daemon, arguments);
    if (arguments.changes())
        return exit_status::done;
    const auto all = TRY(daemon.call(api::CommentList{arguments.sandbox}));
    if (arguments.json)
        printJson(all);
    else
        std::ranges::for_each(all, printComment);
    return exit_status::done;
}

} // namespace

void addCommentCommands(Command top)
{
    const auto arguments = std::make_shared<CommentArguments>();
    top.command("comments", "List your comments on a sandbox's lines, write one, or send them to the agent")
        .sandboxToRead(arguments->sandbox, [arguments] { return arguments->changes(); })
        .option("--add", "PATH:LINE", arguments->place, "Comment on that line, or on FIRST-LAST")
        .option("-m,--message", "TEXT", arguments->text, "What that comment says")
        .option("--resolve", "ID", arguments->resolve, "Mark a comment as dealt with")
        .option("--reopen", "ID", arguments->reopen, "Take that back")
        .option("--delete", "ID", arguments->remove, "Delete a comment")
        .flag("--send", arguments->send, "Make the unsent ones the agent's next prompt")
        .flag("--answer", arguments->answer, "Show what changed since you sent comments, or last looked")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return runComments(*arguments); });
}

} // namespace paddock::cli
