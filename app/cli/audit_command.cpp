#include "app/cli/audit_command.h"

#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/record.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <fmt/format.h>
#include <unistd.h>

namespace paddock::cli {
namespace {

struct AuditArguments {
    std::string name;
    bool verify = false;
    std::string head;
    std::string search;
    std::vector<std::string> kinds;
    bool json = false;
    std::string format;
    std::string session;
    std::string output;
};

Result<int> verifyRecord(client::Connection& daemon, const AuditArguments& arguments)
{
    const auto result = TRY(daemon.call(api::AuditVerify{.sandbox = arguments.name, .head = arguments.head}));
    if (arguments.json)
        printJson(result);
    else if (result.fault)
        printLine("The record is NOT intact: " + result.fault->message);
    else
        printLine(fmt::format("The record is intact: {}, with the head {}",
                              text::count(result.events, "event"), result.head.value_or("")));
    return result.ok ? exit_status::done : exit_status::failed;
}

Result<int> listRecord(client::Connection& daemon, const AuditArguments& arguments)
{
    api::AuditSearch search{
        .sandbox = arguments.name, .text = arguments.search, .kinds = arguments.kinds, .limit = 1000};
    bool any = false;
    do {
        const auto page = TRY(daemon.call(search));
        for (const auto& [event, summary] : page.found) {
            any = true;
            if (arguments.json) {
                printJson(event);
                continue;
            }
            const api::Time time = event.time();
            printLine(fmt::format("{:>6}  {}  {:<10}  {}", event.seq(), time ? text::timestamp(time.ms) : "?",
                                  text::visible(event.kindName()), summary));
        }
        search.cursor = page.next;
    } while (search.cursor);
    if (!any)
        say("no event matches");
    return exit_status::done;
}

Result<int> exportRecord(client::Connection& daemon, const AuditArguments& arguments)
{
    // The option takes no other word.
    api::AuditExport wanted{
        .sandbox = arguments.name,
        .format = api::named<api::RecordFormat>(arguments.format).value_or(api::RecordFormat::Jsonl),
        .session = arguments.session};
    sys::UniqueFd file;
    for (;;) {
        const auto piece = TRY(daemon.call(wanted));
        const std::string& data = piece.data.data;
        // Only now, so that a mistake in the command leaves an existing file as it is.
        if (!arguments.output.empty() && !file)
            file = TRY(sys::openAt(AT_FDCWD, arguments.output, O_WRONLY | O_CREAT | O_TRUNC, 0600));
        if (file || ::isatty(STDOUT_FILENO) == 0)
            TRY(sys::writeAll(file ? file.get() : STDOUT_FILENO, data));
        else
            for (const auto& line : text::split(data, '\n'))
                printLine(text::visible(line));
        if (!piece.next)
            return exit_status::done;
        wanted.after = *piece.next;
        wanted.session = piece.session;
    }
}

Result<int> runAudit(const AuditArguments& arguments)
{
    const bool verifies = arguments.verify || !arguments.head.empty();
    const bool searches = !arguments.search.empty() || !arguments.kinds.empty();
    const bool exports = !arguments.format.empty();
    const auto misuse = [](std::string_view advice) {
        say(advice);
        return exit_status::usage;
    };
    if (std::ranges::count(std::array{verifies, searches, exports}, true) > 1)
        return misuse("--verify, --export and a search are separate jobs; give one at a time");
    if (!exports && !arguments.output.empty())
        return misuse("--output goes with --export");
    if (arguments.format != "asciicast" && !arguments.session.empty())
        return misuse("--session goes with --export asciicast");
    auto daemon = TRY(connectDaemon());
    if (verifies)
        return verifyRecord(daemon, arguments);
    return exports ? exportRecord(daemon, arguments) : listRecord(daemon, arguments);
}

} // namespace

void addAuditCommand(Command top)
{
    const auto arguments = std::make_shared<AuditArguments>();
    top.command("audit", "List, search, check or export a sandbox's record")
        .sandboxToRead(arguments->name)
        .flag("--verify", arguments->verify, "Check the hash chain; the status is 1 if it is broken")
        .option("--head", "HASH", arguments->head, "Also check that it continues from a head that you noted")
        .option("--search", "WORDS", arguments->search, "Only events or terminal output with all these words")
        .option("--kind", "KIND", arguments->kinds, "Only events of this kind, such as exec; may be repeated")
        .flag("--json", arguments->json, "Print JSON")
        .choice("--export", {"jsonl", "asciicast", "html"}, arguments->format,
                "Write the events, a terminal's recording, or a report")
        .option("--session", "ID", arguments->session,
                "The terminal to export; by default the main command's")
        .option("-o,--output", "FILE", arguments->output, "Where to write the export")
        .action([arguments] { return runAudit(*arguments); });
}

} // namespace paddock::cli
