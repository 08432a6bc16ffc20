#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/key_readers.h"
#include "core/policy/model/keys.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <map>

namespace paddock::policy {
namespace {

using HttpAction = HttpRule::Action;

constexpr std::array<std::string_view, 4> httpActionNames{"allow", "ask", "deny", "mock"};
constexpr std::string_view mockKeys[] = {"status", "headers", "body", "file", "service"};

Result<> checkHttpKeys(const Input& table)
{
    for (const auto& field : table.children) {
        TRY(checkPartName("network.http", field));
        const auto type = field.name == "methods"   ? Input::Type::List
                          : field.name == "headers" ? Input::Type::Table
                          : field.name == "status"  ? Input::Type::Integer
                                                    : Input::Type::String;
        if (field.type != type)
            return refuse(fmt::format("{} must be {}", field.name, describe(type)));
        for (const auto& element : field.children)
            if (element.type != Input::Type::String)
                return refuse(fmt::format("each of {} must be a string in quotes", field.name));
    }
    return {};
}

/// From 1 to `most`, or 0.
std::uint32_t positiveUpTo(std::string_view digits, std::uint32_t most)
{
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end() && number <= most ? number : 0;
}

bool isHttpWord(std::string_view word)
{
    return !word.empty() && word.size() <= 100 &&
           text::lowerAscii(word).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") ==
               std::string::npos;
}

Result<HostRule> readHttpHost(const std::string& written)
{
    auto host = TRY(parseHostRule(written));
    // A pasted URL gives its host, and a rule that lost its path that way would be wider than it looks.
    if (written.contains('/') && (written.contains("://") || !host.text().contains('/')))
        return refuse(fmt::format("write host = \"{}\", and put the rest in path", host.text()));
    return host;
}

Result<std::vector<std::string>> readMethods(const Input& list)
{
    if (list.children.empty())
        return refuse("methods is empty, so nothing would match; leave it out to match every method");
    std::vector<std::string> methods;
    for (const auto& element : list.children) {
        if (!isHttpWord(element.text))
            return refuse(fmt::format("{} is not a method such as \"GET\"; leave methods out to match all",
                                      inQuotes(element.text.substr(0, 100))));
        auto& method = methods.emplace_back(element.text);
        for (char& letter : method)
            if (letter >= 'a' && letter <= 'z')
                letter = static_cast<char>(letter - 'a' + 'A');
    }
    return methods;
}

Result<std::string> readPathPattern(const std::string& pattern)
{
    const auto bad = [&](std::string_view cause) {
        return refuse(fmt::format("the path {} {}", inQuotes(pattern), cause));
    };
    if (!pattern.starts_with('/'))
        return bad("must start with /; \"/**\" is every path");
    if (pattern.find_first_of("?#") != std::string::npos)
        return bad("cannot have ? or #, since rules do not look at the query");
    if (std::ranges::any_of(pattern, [](unsigned char byte) { return byte < ' ' || byte == '\\'; }))
        return bad("has a backslash or a control character");
    for (const auto& segment : text::split(pattern, '/')) {
        if (segment == "." || segment == "..")
            return bad("has . or .., which no request keeps");
        if (segment.contains("**") && segment != "**")
            return bad("has ** inside a segment; write it alone between slashes, as in \"/repos/**\"");
    }
    return pattern;
}

Result<HttpRule::Rate> readRate(std::string_view written)
{
    static const std::map<std::string_view, int> periods{
        {"s", 1}, {"sec", 1}, {"min", 60}, {"h", 3600}, {"hour", 3600}, {"day", 86400}, {"run", 0}};
    const auto slash = written.find('/');
    const auto count = positiveUpTo(written.substr(0, slash), 1'000'000);
    const auto period = periods.find(written.substr(slash + 1));
    if (count == 0 || period == periods.end())
        return refuse(
            fmt::format("{} is not a rate; write 1 to 1000000 and then /s, /min, /hour, /day or /run, "
                        "as in \"60/min\"",
                        inQuotes(written)));
    return HttpRule::Rate{count, std::chrono::seconds(period->second), std::string(written)};
}

Result<HttpRule::Mock> readService(std::string_view written)
{
    const auto colon = written.rfind(':');
    const auto port = positiveUpTo(written.substr(colon + 1), 65535);
    if (colon == 0 || colon == std::string_view::npos || port == 0)
        return refuse(fmt::format("the service {} must be a sandbox and a port, as in \"inbox:8025\"",
                                  inQuotes(written)));
    return HttpRule::Mock{.sandbox = std::string(written.substr(0, colon)),
                          .port = static_cast<std::uint16_t>(port)};
}

Result<> checkMockHeader(const Input& header)
{
    const auto name = text::lowerAscii(header.name);
    if (name == "content-length" || name == "transfer-encoding" || name == "connection")
        return refuse(fmt::format("Paddock sets {} itself; remove it from headers", header.name));
    if (!isHttpWord(name) || header.text.size() > 4096 ||
        std::ranges::any_of(header.text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }))
        return refuse(fmt::format("the header {} needs a plain name, and one line of at most 4,096 bytes",
                                  inQuotes(header.name.substr(0, 100))));
    return {};
}

Result<HttpRule::Mock> readMock(const Input& table)
{
    const Input* status = table.child("status");
    const Input* headers = table.child("headers");
    const Input* body = table.child("body");
    const Input* file = table.child("file");
    if (const Input* service = table.child("service")) {
        if (status || headers || body || file)
            return refuse("a service makes the whole reply, so remove status, headers, body and file");
        return readService(service->text);
    }
    if (body && file)
        return refuse("a mock has a body or a file, not both");
    if (status && (status->number < 200 || status->number > 599))
        return refuse("status must be from 200 to 599");
    if (file && (file->text.empty() || file->text.starts_with('/') || file->text.starts_with('~') ||
                 ("/" + file->text + "/").contains("/../")))
        return refuse(
            fmt::format("the file {} must be in the project, and relative to it", inQuotes(file->text)));

    HttpRule::Mock mock{.status = status ? static_cast<int>(status->number) : 200,
                        .body = body ? body->text : "",
                        .file = file ? file->text : ""};
    if (headers)
        for (const auto& header : headers->children) {
            TRY(checkMockHeader(header));
            mock.headers.emplace_back(header.name, header.text);
        }
    return mock;
}

Result<HttpRule> checkedHttpRule(const Input& table)
{
    TRY(checkHttpKeys(table));
    const Input* host = table.child("host");
    const Input* action = table.child("action");
    if (!host || !action)
        return refuse(
            "a rule needs a host and an action, as in host = \"api.github.com\" and action = \"allow\"");
    const auto* const named = std::ranges::find(httpActionNames, action->text);
    if (named == httpActionNames.end())
        return refuse(fmt::format("action must be \"allow\", \"ask\", \"deny\" or \"mock\", not {}",
                                  inQuotes(action->text)));

    auto hostRule = TRY(readHttpHost(host->text));
    HttpRule rule{.host = std::move(hostRule),
                  .action = static_cast<HttpAction>(named - httpActionNames.begin())};
    if (const Input* methods = table.child("methods"))
        rule.methods = TRY(readMethods(*methods));
    if (const Input* path = table.child("path"))
        rule.path = TRY(readPathPattern(path->text));
    if (const Input* rate = table.child("rate"))
        rule.rate = TRY(readRate(rate->text));
    if (rule.rate && rule.action == HttpAction::Deny)
        return refuse("a rule that denies lets nothing through, so remove its rate");
    if (rule.action == HttpAction::Mock)
        rule.mock = TRY(readMock(table));
    for (const auto key : mockKeys)
        if (rule.action != HttpAction::Mock && table.child(key))
            return refuse(fmt::format("{} is only for action = \"mock\"", key));
    return rule;
}

Permission grantOfHttpRule(const HttpRule& rule)
{
    const auto requests = fmt::format(
        "{} to {} at {}{}", rule.methods.empty() ? "Requests" : text::join(rule.methods, ", ") + " requests",
        rule.host.text(), inQuotes(rule.path), rule.rate ? ", up to " + rule.rate->text + "," : "");
    if (rule.action == HttpAction::Allow)
        return {requests + " are sent without asking you.", Permission::Effect::Widens};
    if (rule.action == HttpAction::Ask)
        return {requests + " wait for your answer.", Permission::Effect::Narrows};
    if (rule.action == HttpAction::Deny)
        return {requests + " are denied.", Permission::Effect::Narrows};
    if (!rule.mock.sandbox.empty())
        return {fmt::format("{} go to port {} of the sandbox {}.", requests, rule.mock.port,
                            inQuotes(rule.mock.sandbox)),
                Permission::Effect::Widens};
    if (!rule.mock.file.empty())
        return {fmt::format("{} are answered with the project's file {}, even if it is hidden.", requests,
                            inQuotes(rule.mock.file)),
                Permission::Effect::Widens};
    return {
        fmt::format("{} are not sent, and get a made-up reply with status {}.", requests, rule.mock.status),
        Permission::Effect::Narrows};
}

} // namespace

std::string HttpRule::text() const
{
    return fmt::format("{} {}{}{}", httpActionNames.at(static_cast<std::size_t>(action)),
                       methods.empty() ? "" : text::join(methods, ",") + " ", host.text(),
                       text::visible(path));
}

Result<Meaning> readHttpRule(const Input& input)
{
    const HttpRule rule = TRY(checkedHttpRule(input));
    const std::string shown = rule.text() + (rule.rate ? ", " + rule.rate->text : "");
    // The first match wins, so a higher layer's rules go first.
    const auto insert = [rule](Policy& policy, const Origin& origin) {
        auto& rules = policy.network.http;
        const auto lower = [&](const auto& other) { return other.origin.layer < origin.layer; };
        rules.insert(std::ranges::find_if(rules, lower), {rule, origin});
    };
    // With its line, since dropping the first of two equal rules would let one between them win.
    return Meaning{shown, grantOfHttpRule(rule), insert, fmt::format("{} {}", input.line, shown)};
}

} // namespace paddock::policy
