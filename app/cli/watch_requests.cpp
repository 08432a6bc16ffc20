#include "app/cli/output.h"
#include "app/cli/requests.h"
#include "core/base/text/words.h"

#include <array>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <set>
#include <termios.h>
#include <unistd.h>

namespace paddock::cli {
namespace {

/// From this many requests of one sandbox, they can be denied together.
constexpr std::ptrdiff_t aFlood = 5;

struct ScopeKey {
    const char* scope;
    const char* key;
    const char* offer;
};
constexpr std::array<ScopeKey, 4> scopeKeys{{{"once", "y", "once"},
                                             {"run", "r", "for this [r]un"},
                                             {"1h", "h", "for an [h]our"},
                                             {"project", "p", "for this [p]roject"}}};

bool offers(const Json& request, const ScopeKey& key)
{
    return std::ranges::count(request["scopes"], Json(key.scope)) != 0;
}

std::string promptFor(const Json& request, bool flood)
{
    std::vector<std::string> yeses;
    for (const auto& key : scopeKeys)
        if (offers(request, key))
            yeses.emplace_back(key.offer);
    return "Allow? [y] " + text::join(yeses, ", ") + "; [n] deny, or n and a note; " +
           (flood ? "[x] deny all of this sandbox's, " : "") + "[s]kip, [q]uit: ";
}

/// Empty unless the word is a yes that the request takes.
std::string scopeMeant(const Json& request, const std::string& word)
{
    if (word == "y" || word == "yes" || word == "a" || word == "allow")
        return request["scopes"].front();
    const auto* const key = std::ranges::find(scopeKeys, word, &ScopeKey::key);
    return key != scopeKeys.end() && offers(request, *key) ? key->scope : "";
}

/// Asks about each request in turn, and moves on if it is answered elsewhere.
class Watch {
public:
    explicit Watch(client::Connection& daemon) : m_daemon(daemon) {}

    Result<> run()
    {
        m_requests = TRY(m_daemon.call("state.subscribe", {}))["requests"];
        m_daemon.onNotification([this](const std::string& method, const Json& params) {
            if (method == "state.requests")
                m_requests = params["requests"];
        });
        say("watching for requests; Ctrl-C ends this");
        for (bool going = true; going;) {
            const auto open = [&](const Json& request) { return !m_skipped.contains(request["id"]); };
            // Those that something waits for come first.
            auto next = std::ranges::find_if(
                m_requests, [&](const Json& request) { return open(request) && request["waiting"] > 0; });
            if (next == m_requests.end())
                next = std::ranges::find_if(m_requests, open);
            if (next == m_requests.end())
                TRY(m_daemon.dispatch());
            else
                going = TRY(askAbout(Json(*next)));
        }
        return {};
    }

private:
    bool isPending(const std::string& id) const
    {
        return std::ranges::any_of(m_requests, [&](const Json& request) { return request["id"] == id; });
    }

    /// A line from the user: "q" at the end of the input, and empty if the request goes first.
    Result<std::optional<std::string>> readAnswer(const std::string& id, const std::string& prompt)
    {
        // Keys typed before the question was there do not answer it.
        ::tcflush(STDIN_FILENO, TCIFLUSH);
        printRaw(prompt);
        std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {m_daemon.fd(), POLLIN, 0}}};
        while (isPending(id) && watched[0].revents == 0)
            if (m_daemon.hasMessage() ||
                (::poll(watched.data(), watched.size(), -1) > 0 && watched[1].revents != 0))
                TRY(m_daemon.dispatch());
        if (isPending(id))
            return std::optional(ask("").value_or("q"));
        printLine("answered elsewhere, or withdrawn");
        return std::optional<std::string>();
    }

    /// Asks what else a yes needs, and adds it to `params`. False if the user thinks again.
    Result<bool> completeYes(const Json& request, Json& params)
    {
        if (request["choices"].size() > 1) {
            for (const Json& choice : request["choices"])
                printLine("    " + choice.value("id", "") + ": " + choice.value("label", ""));
            const auto choice = TRY(readAnswer(request["id"], "Which? Enter takes the first: "));
            if (!choice)
                return false;
            params["choice"] = *choice;
        }
        if (!request["confirmation"].is_string())
            return true;
        printLine(request.value("confirmation", ""));
        params["confirm"] = true;
        return TRY(readAnswer(request["id"], "Type \"confirm\" to allow it all the same: ")) == "confirm";
    }

    /// False when the user is done.
    Result<bool> askAbout(const Json& request)
    {
        const std::string id = request["id"];
        const auto siblings = std::ranges::count_if(
            m_requests, [&](const Json& other) { return other["sandbox"] == request["sandbox"]; });
        printLine("");
        printRequest(request);
        if (siblings >= aFlood)
            printLine("    This sandbox has " + std::to_string(siblings - 1) + " more requests.");
        const std::string line = TRY(readAnswer(id, promptFor(request, siblings >= aFlood))).value_or("");
        const std::string word = line.substr(0, line.find(' '));
        const std::string note(text::trim(std::string_view(line).substr(word.size())));
        const std::string scope = scopeMeant(request, line);

        Json params{{"id", id}, {"note", note}};
        Result<> answered;
        if (word == "x" && siblings >= aFlood) {
            answered = denyAllOf(request["sandbox"], note);
        } else if (word == "n" || word == "no" || word == "d" || word == "deny") {
            answered = answerRequest(m_daemon, false, params);
        } else if (!scope.empty() && TRY(completeYes(request, params))) {
            params["scope"] = scope;
            answered = answerRequest(m_daemon, true, params);
        } else if (word != "s") {
            return word != "q";
        }
        if (answered)
            m_skipped.insert(id);
        else
            say(answered.error().message());
        return true;
    }

    Result<> denyAllOf(const std::string& sandbox, const std::string& note)
    {
        const Json before = m_requests;
        const Json result = TRY(m_daemon.call("request.deny_all", {{"sandbox", sandbox}, {"note", note}}));
        for (const Json& request : before)
            if (request["sandbox"] == sandbox)
                m_skipped.insert(request["id"]);
        printLine("Denied " + text::count(result["denied"], "request") + '.');
        return {};
    }

    client::Connection& m_daemon;
    Json m_requests;
    std::set<std::string> m_skipped;
};

} // namespace

Result<> watchRequests(client::Connection& daemon)
{
    return Watch(daemon).run();
}

} // namespace paddock::cli
