#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/requests.h"
#include "core/api/types/state.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <array>
#include <poll.h>
#include <set>
#include <termios.h>
#include <unistd.h>
#include <utility>

namespace paddock::cli {
namespace {

/// From this many requests of one sandbox, they can be denied together.
constexpr std::ptrdiff_t aFlood = 5;

struct ScopeKey {
    api::Scope scope;
    const char* key;
    const char* offer;
};
constexpr std::array<ScopeKey, 4> scopeKeys{{{api::Scope::Once, "y", "once"},
                                             {api::Scope::Run, "r", "for this [r]un"},
                                             {api::Scope::Hour, "h", "for an [h]our"},
                                             {api::Scope::Project, "p", "for this [p]roject"}}};

bool offers(const api::Request& request, const ScopeKey& key)
{
    return std::ranges::count(request.scopes, key.scope) != 0;
}

std::string promptFor(const api::Request& request, bool flood)
{
    std::vector<std::string> yeses;
    for (const auto& key : scopeKeys)
        if (offers(request, key))
            yeses.emplace_back(key.offer);
    return "Allow? [y] " + text::join(yeses, ", ") + "; [n] deny, or n and a note; " +
           (flood ? "[x] deny all of this sandbox's, " : "") + "[s]kip, [q]uit: ";
}

/// Empty unless the word is a yes that the request takes.
std::optional<api::Scope> scopeMeant(const api::Request& request, const std::string& word)
{
    if ((word == "y" || word == "yes" || word == "a" || word == "allow") && !request.scopes.empty())
        return request.scopes.front();
    const auto* const key = std::ranges::find(scopeKeys, word, &ScopeKey::key);
    return key != scopeKeys.end() && offers(request, *key) ? std::optional(key->scope) : std::nullopt;
}

/// Asks about each request in turn, and moves on if it is answered elsewhere.
class Watch {
public:
    explicit Watch(client::Connection& daemon) : m_daemon(daemon) {}

    Result<> run()
    {
        m_requests = TRY(m_daemon.call(api::StateSubscribe{})).requests;
        m_daemon.onNotified([this](const api::Notification& notification) {
            if (auto changed = notification.as<api::StateRequests>())
                m_requests = std::move(changed->requests);
        });
        if (!std::exchange(m_hasBegun, true))
            say("watching for requests; Ctrl-C ends this");
        for (bool going = true; going;) {
            const auto open = [&](const api::Request& request) { return !m_skipped.contains(request.id); };
            // Those that something waits for come first.
            auto next = std::ranges::find_if(m_requests, [&](const api::Request& request) {
                return open(request) && request.waiting > 0;
            });
            if (next == m_requests.end())
                next = std::ranges::find_if(m_requests, open);
            if (next == m_requests.end())
                TRY(m_daemon.dispatch());
            else
                going = TRY(askAbout(api::Request(*next)));
        }
        return {};
    }

private:
    bool isPending(const std::string& id) const
    {
        return std::ranges::any_of(m_requests, [&](const api::Request& request) { return request.id == id; });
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

    /// Asks what else a yes needs, and adds it to `answer`. False if the user thinks again.
    Result<bool> completeYes(const api::Request& request, api::RequestApprove& answer)
    {
        if (request.choices.size() > 1) {
            for (const auto& choice : request.choices)
                printLine("    " + choice.id + ": " + choice.label);
            const auto choice = TRY(readAnswer(request.id, "Which? Enter takes the first: "));
            if (!choice)
                return false;
            answer.choice = *choice;
        }
        if (request.confirmation.empty())
            return true;
        printLine(request.confirmation);
        answer.confirm = true;
        return TRY(readAnswer(request.id, "Type \"confirm\" to allow it all the same: ")) == "confirm";
    }

    /// False when the user is done.
    Result<bool> askAbout(const api::Request& request)
    {
        const std::string& id = request.id;
        const auto siblings = std::ranges::count(m_requests, request.sandbox, &api::Request::sandbox);
        printLine("");
        printRequest(request);
        if (siblings >= aFlood)
            printLine("    This sandbox has " + std::to_string(siblings - 1) + " more requests.");
        const std::string line = TRY(readAnswer(id, promptFor(request, siblings >= aFlood))).value_or("");
        const std::string word = line.substr(0, line.find(' '));
        const std::string note(text::trim(std::string_view(line).substr(word.size())));

        api::RequestApprove yes{.id = id, .scope = scopeMeant(request, line), .note = note};
        Result<> answered;
        if (word == "x" && siblings >= aFlood) {
            answered = denyAllOf(request.sandbox, note);
        } else if (word == "n" || word == "no" || word == "d" || word == "deny") {
            answered = denyRequest(m_daemon, {.id = id, .note = note});
        } else if (yes.scope && TRY(completeYes(request, yes))) {
            answered = approveRequest(m_daemon, yes);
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
        const auto before = m_requests;
        const auto result = TRY(m_daemon.call(api::RequestDenyAll{.sandbox = sandbox, .note = note}));
        for (const api::Request& request : before)
            if (request.sandbox == sandbox)
                m_skipped.insert(request.id);
        printLine("Denied " + text::count(result.denied, "request") + '.');
        return {};
    }

    client::Connection& m_daemon;
    std::vector<api::Request> m_requests;
    std::set<std::string> m_skipped;
    bool m_hasBegun = false;
};

} // namespace

Result<> watchRequests(client::Connection& daemon)
{
    Watch watch(daemon);
    return acrossDaemons(daemon, [&] { return watch.run(); });
}

} // namespace paddock::cli
