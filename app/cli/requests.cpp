#include "app/cli/requests.h"

#include "app/cli/output.h"
#include "core/base/text/words.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

constexpr std::size_t longestAncestor = 200;
constexpr std::size_t mostBlockBytes = 4000;
constexpr std::size_t mostBlockLines = 30;

std::string targetOf(const Json& request)
{
    const bool hasAddress = request["private"] == true && request["address"].is_string();
    return request.value("target", "") +
           (hasAddress ? " (private address " + request.value("address", "") + ")" : "");
}

/// Each line is marked, so that none can pass for Paddock's own.
void printBlock(const std::string& label, const std::string& block)
{
    printLine("    " + label + ':');
    std::string_view rest = std::string_view(block).substr(0, mostBlockBytes);
    for (std::size_t lines = 0; !rest.empty() && lines < mostBlockLines; ++lines) {
        const auto line = rest.substr(0, rest.find('\n'));
        printLine("    | " + std::string(line));
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
    if (!rest.empty() || block.size() > mostBlockBytes)
        printLine("    There is more: the window and `paddock pending --json` show all " +
                  text::showSize(block.size()) + '.');
}

} // namespace

std::string describeRequest(const Json& request)
{
    const std::string process = request["process"];
    return (process.empty() ? "A program" : process) + " in " + request.value("sandbox", "") + " wants to " +
           request.value("verb", "connect to") + ' ' + targetOf(request);
}

void printRequest(const Json& request)
{
    printLine(request.value("id", "") + "  " + describeRequest(request));
    if (const std::string risk = request.value("risk", ""); !risk.empty())
        printLine("    Risk: " + risk);
    for (const Json& detail : request.value("details", Json::array()))
        printLine("    " + detail.value("label", "") + ": " + detail.value("value", ""));
    if (const Json block = request.value("text", Json()); block.is_string())
        printBlock(request["text_label"].is_string() ? request["text_label"] : "Text", block);
    if (request["reason"].is_string())
        printLine("    In the agent's own words: “" + request.value("reason", "") + "”");
    for (const Json& ancestor : request["ancestry"]) {
        const std::string command = ancestor;
        printLine("    from " + command.substr(0, longestAncestor) +
                  (command.size() > longestAncestor ? "…" : ""));
    }
    if (const Json choices = request.value("choices", Json::array()); choices.size() > 1) {
        std::vector<std::string> ids;
        for (const Json& choice : choices)
            ids.push_back(choice["id"]);
        printLine("    It can be allowed as: " + text::join(ids, ", "));
    }
    if (request.value("confirmation", Json()).is_string())
        printLine("    A yes needs a second confirmation.");
    if (request.value("times", 1) > 1)
        printLine("    Asked " + request["times"].dump() + " times.");
    if (request["waiting"] == 0)
        printLine("    It is no longer waiting; a yes counts for its next try.");
}

Result<> answerRequest(client::Connection& daemon, bool allow, const Json& params)
{
    const Json request = TRY(daemon.call(allow ? "request.approve" : "request.deny", params));
    const std::string scope = request.value("scope", "once");
    const Json choice = request.value("choice", Json());
    printLine((allow ? "Allowed " : "Denied ") + targetOf(request) +
              (choice.is_string() ? " as " + choice.get<std::string>() : "") + " in " +
              request.value("sandbox", "") +
              (scope == "once" ? " once."
               : scope == "1h" ? " for 1 hour."
                               : " for this " + scope + "."));
    if (params.contains("scope") && params["scope"] != scope)
        say("a yes to this kind of request cannot stand for longer");
    return {};
}

} // namespace paddock::cli
