#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/record/audit/chain.h"
#include "core/record/audit/exports.h"
#include "core/record/audit/summary.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace paddock::audit {
namespace {

constexpr std::size_t mostReportRows = 500;

constexpr std::string_view reportHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 64em; margin: 2em auto; padding: 0 1em }
h2 { font-size: 1.1em; margin: 2em 0 .4em }
table { border-collapse: collapse; width: 100% }
td { border-top: 1px solid #8884; padding: .25em 1em .25em 0; vertical-align: top }
td:not(:last-child) { white-space: nowrap; width: 1%; opacity: .7 }
code { font-size: .9em; overflow-wrap: anywhere }
.good, .bad { padding: .6em 1em; border-radius: 6px }
.good { background: #2a82 } .bad { background: #e333 }
</style>
)";

/// Everything that is not the page's own goes through here.
std::string asHtml(std::string_view visibleText)
{
    std::string html;
    for (const char letter : visibleText) {
        if (std::string_view("&<>\"'").contains(letter))
            html += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : fmt::format("&#{};", int{letter});
        else
            html += letter;
    }
    return html;
}

std::string fieldAsHtml(const Json& event, const char* name)
{
    const Json value = event.value(name, Json(""));
    return asHtml(text::visible(value.is_string() ? value.get<std::string>() : value.dump()));
}

struct Section {
    std::string_view title;
    std::string rows;
    std::size_t count = 0;

    void add(const Json& event)
    {
        if (++count <= mostReportRows)
            rows +=
                fmt::format("<tr><td>{}</td><td>{}</td><td><code>{}</code></td></tr>\n",
                            fieldAsHtml(event, "time"), fieldAsHtml(event, "kind"), asHtml(summarize(event)));
    }

    std::string html() const
    {
        return fmt::format("<h2>{} ({})</h2>\n{}{}", title, count,
                           count == 0 ? "<p>None.</p>\n" : "<table>\n" + rows + "</table>\n",
                           count <= mostReportRows
                               ? ""
                               : fmt::format("<p>And {} more, which the export as JSON lines has.</p>\n",
                                             count - mostReportRows));
    }
};

struct Digest {
    Section questions{"Questions and decisions"};
    Section refused{"Denied"};
    Section others{"Starts, policy and exports"};
    Section hosts{"Hosts contacted"};
    Section requests{"HTTP requests"};
    Section commands{"Commands"};
    std::map<std::string, std::size_t> connections;

    void add(const Entry& entry)
    {
        const std::string& kind = entry.kind;
        if (kind == "exit" || kind == "disconnect" || kind == "output" || kind == "terminal")
            return;
        if (kind == "exec")
            return commands.add(commands.count < mostReportRows ? eventOf(entry) : Json());
        const Json event = eventOf(entry);
        if (kind == "request" || kind == "decision" || kind == "revoke")
            questions.add(event);
        else if (isRefusal(event))
            refused.add(event);
        else if (kind == "http")
            requests.add(event);
        else if (kind != "connect" && kind != "command")
            others.add(event);
        else if (kind == "connect" && event.value("verdict", Json()) == "allow")
            ++connections[fieldAsHtml(event, "host") + ':' + fieldAsHtml(event, "port")];
    }

    std::string html()
    {
        for (const auto& [host, count] : connections)
            if (++hosts.count <= mostReportRows)
                hosts.rows += fmt::format("<tr><td>{}</td><td><code>{}</code></td></tr>\n",
                                          text::count(count, "connection"), host);
        return questions.html() + refused.html() + others.html() + hosts.html() + requests.html() +
               commands.html();
    }
};

} // namespace

Result<std::string> exportReport(database::Database& database, const std::string& sandbox)
{
    std::string page(reportHead);
    TRY(database.run(
        "SELECT name, project FROM sandboxes WHERE id = ?", {sandbox}, [&](const database::Row& row) {
            page += fmt::format("<title>The record of {0}</title></head><body>\n<h1>The record of {0}</h1>\n"
                                "<p>Project <code>{1}</code>, as of {2}. Commands, names and reasons are the "
                                "sandbox's own words.</p>\n",
                                asHtml(text::visible(row.text(0))), asHtml(text::visible(row.text(1))),
                                text::timestamp(text::nowMs()));
        }));
    const Verification checked = TRY(verifyChain(database, sandbox));
    page +=
        checked.fault
            ? fmt::format("<p class=\"bad\">✗ The record is not intact: {}.</p>\n", checked.fault->message)
            : fmt::format("<p class=\"good\">✓ The chain of {} is intact. Its head is <code>{}</code>.</p>\n",
                          text::count(checked.events, "event"), checked.head);
    Digest digest;
    TRY(forEachFound(database, sandbox, {}, [&](const Entry& entry) {
        digest.add(entry);
        return true;
    }));
    return page + digest.html() + "</body></html>\n";
}

} // namespace paddock::audit
