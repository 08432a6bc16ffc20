#include "app/cli/audit_command.h"

#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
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
    const Json result =
        TRY(daemon.call("audit.verify", {{"sandbox", arguments.name}, {"head", arguments.head}}));
    if (arguments.json)
        printJson(result);
    else if (result["ok"] == true)
        printLine(fmt::format("The record is intact: {}, with the head {}",
                              text::count(result["events"], "event"), result["head"].get<std::string>()));
    else
        printLine("The record is NOT intact: " + result["fault"]["message"].get<std::string>());
    return result["ok"] == true ? exit_status::done : exit_status::failed;
}

Result<int> listRecord(client::Connection& daemon, const AuditArguments& arguments)
{
    Json params{
        {"sandbox", arguments.name}, {"text", arguments.search}, {"kinds", arguments.kinds}, {"limit", 1000}};
    bool any = false;
    do {
        const Json page = TRY(daemon.call("audit.search", params));
        for (const Json& found : page["found"]) {
            const Json& event = found["event"];
            const Json time = event.value("time", Json());
            any = true;
            if (arguments.json)
                printJson(event);
            else
                printLine(fmt::format("{:>6}  {}  {:<10}  {}", event["seq"].get<std::int64_t>(),
                                      text::visible(time.is_string() ? time.get<std::string>() : "?"),
                                      text::visible(event["kind"].get<std::string>()),
                                      found["summary"].get<std::string>()));
        }
        params["cursor"] = page["next"];
    } while (!params["cursor"].is_null());
    if (!any)
        say("no event matches");
    return exit_status::done;
}

Result<int> exportRecord(client::Connection& daemon, const AuditArguments& arguments)
{
    Json params{{"sandbox", arguments.name}, {"format", arguments.format}, {"session", arguments.session}};
    sys::UniqueFd file;
    do {
        const Json piece = TRY(daemon.call("audit.export", params));
        const std::string data = text::fromBase64(piece["data"].get<std::string>()).value_or("");
        // Only now, so that a mistake in the command leaves an existing file as it is.
        if (!arguments.output.empty() && !file)
            file = TRY(sys::openAt(AT_FDCWD, arguments.output, O_WRONLY | O_CREAT | O_TRUNC, 0600));
        if (file || ::isatty(STDOUT_FILENO) == 0)
            TRY(sys::writeAll(file ? file.get() : STDOUT_FILENO, data));
        else
            for (const auto& line : text::split(data, '\n'))
                printLine(text::visible(line));
        params.update({{"after", piece["next"]}, {"session", piece["session"]}});
    } while (!params["after"].is_null());
    return exit_status::done;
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
