#include "core/features/ask/agent_request.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/ask/host_command.h"

#include <QPointer>

namespace paddock::ask {
namespace {

using approvals::Answer;

constexpr std::size_t longestReason = 2000;
constexpr std::size_t mostWordBytes = 16 << 10;
constexpr std::size_t mostHostsAtOnce = 16;

Result<api::RequestKind> checkAgentRequest(const supervisor::Approvals& approvals,
                                           const AgentRequest& agentRequest)
{
    const auto kind = api::named<api::RequestKind>(agentRequest.kind);
    if (!kind || !approvals.kinds().contains(*kind) || !approvals.kinds().at(*kind).describe)
        return fail(Error::Code::Invalid, "there is no kind of request \"" +
                                              text::visible(agentRequest.kind.substr(0, 40)) +
                                              "\"; `paddock-ask --help` lists them");
    if (agentRequest.asked.words.empty())
        return fail(Error::Code::Invalid, "say what you ask for; `paddock-ask --help` shows how");
    // A program that opens a link has no words of its own to give.
    if (text::trim(agentRequest.reason).empty() && kind != api::RequestKind::Browser)
        return fail(Error::Code::Invalid, "tell the user why, with --reason TEXT");
    if (agentRequest.reason.size() > longestReason)
        return fail(Error::Code::Limit, "the reason is longer than 2000 bytes; shorten it");
    const std::string all = text::join(agentRequest.asked.words, " ");
    if (all.size() > mostWordBytes)
        return fail(Error::Code::Limit, "the request is longer than 16 KB; shorten it");
    if (all.contains('\0'))
        return fail(Error::Code::Invalid, "a request cannot hold a NUL byte");
    if (kind == api::RequestKind::Host && agentRequest.asked.words.size() > mostHostsAtOnce)
        return fail(Error::Code::Limit, "ask for at most 16 hosts at once");
    return *kind;
}

Outcome turnedAway(int code, const std::string& message)
{
    return {code, {}, "paddock-ask: " + message + '\n'};
}

Outcome outcomeOf(api::RequestKind kind, const std::string& target, const Answer& answer)
{
    const std::string note = answer.note.empty() ? "" : " The user's note: " + answer.note;
    if (answer.allow && kind == api::RequestKind::HostCommand) {
        Outcome ran = outcomeOfCommand(answer.text);
        if (!note.empty())
            ran.errors += "paddock-ask: allowed." + note + '\n';
        return ran;
    }
    const std::string span = answer.scope == api::Scope::Once   ? "once"
                             : answer.scope == api::Scope::Hour ? "for 1 hour"
                             : answer.scope == api::Scope::Run  ? "for this run"
                                                                : "for this project";
    if (answer.allow)
        return {status::granted,
                "Granted " + span + ": " + text::visible(target) + '.' + note + '\n' +
                    (answer.text.empty() ? "" : answer.text + '\n'),
                {}};
    std::string why = answer.rule + '.';
    if (answer.by == Answer::By::User || answer.by == Answer::By::Grant)
        why = "the user said no" + (answer.scope == api::Scope::Once ? "" : ' ' + span) + '.' + note;
    else if (answer.by == Answer::By::Timeout)
        why += " The request stays with the user, who can still say yes; ask again later.";
    else if (answer.by == Answer::By::NoAsk)
        why = "this sandbox was started with --no-ask, so nobody is asked.";
    return turnedAway(kind == api::RequestKind::HostCommand ? status::notRun : status::denied,
                      "denied: " + text::visible(target) + ": " + why);
}

/// One request, which makes a request for each host that it names, and otherwise one.
class Pleading : public QObject {
public:
    Pleading(supervisor::Approvals& approvals, supervisor::SandboxPtr sandbox, AgentRequest agentRequest,
             std::function<void(const Outcome&)> done)
        : m_approvals(approvals), m_sandbox(std::move(sandbox)), m_agentRequest(std::move(agentRequest)),
          m_done(std::move(done))
    {}

    ~Pleading() override
    {
        for (const auto ticket : m_tickets)
            m_approvals.withdraw(ticket);
    }

    void begin()
    {
        const auto kind = checkAgentRequest(m_approvals, m_agentRequest);
        if (!kind)
            return add(turnedAway(status::usage, kind.error().message()));
        m_kind = *kind;
        if (m_kind != api::RequestKind::Host)
            return describe(m_agentRequest.asked);
        m_left = m_agentRequest.asked.words.size();
        for (const auto& word : m_agentRequest.asked.words)
            describe({{word}, m_agentRequest.asked.folder});
    }

private:
    void describe(const supervisor::Asked& asked)
    {
        if (!m_sandbox->run())
            return add(turnedAway(status::denied, "the sandbox has stopped"));
        m_approvals.kinds().at(m_kind).describe(
            m_sandbox, asked, [self = QPointer(this)](Result<supervisor::Described> described) {
                if (self)
                    self->onDescribed(std::move(described));
            });
    }

    void onDescribed(Result<supervisor::Described> described)
    {
        if (!described)
            return add(turnedAway(described.error().code() == Error::Code::Invalid ? status::usage
                                  : m_kind == api::RequestKind::HostCommand        ? status::notRun
                                                                                   : status::denied,
                                  described.error().message()));
        if (!described->alreadyAllowed.empty())
            return add({status::granted, described->alreadyAllowed + '\n', {}});
        approvals::Question& question = described->question;
        question.kind = m_kind;
        question.reason = m_agentRequest.reason;
        question.process = m_agentRequest.asker.process;
        question.pid = m_agentRequest.asker.pid;
        m_tickets.push_back(m_approvals.ask(
            m_sandbox, question, [self = QPointer(this), target = question.target](const Answer& answer) {
                if (self)
                    self->add(outcomeOf(self->m_kind, target, answer));
            }));
    }

    void add(const Outcome& part)
    {
        m_outcome.status = std::max(m_outcome.status, part.status);
        m_outcome.output += part.output;
        m_outcome.errors += part.errors;
        if (--m_left != 0)
            return;
        deleteLater();
        m_done(m_outcome);
    }

    supervisor::Approvals& m_approvals;
    supervisor::SandboxPtr m_sandbox;
    AgentRequest m_agentRequest;
    api::RequestKind m_kind{};
    std::function<void(const Outcome&)> m_done;
    std::vector<approvals::Ticket> m_tickets;
    std::size_t m_left = 1;
    Outcome m_outcome;
};

} // namespace

Result<AgentRequest> parseAgentRequest(std::vector<std::string> arguments)
{
    AgentRequest agentRequest{.kind = arguments.front()};
    auto& words = agentRequest.asked.words;
    // Takes the reason out of `arguments`, if it starts at `at`.
    const auto takeReason = [&](std::size_t at) {
        const bool joined = arguments[at].starts_with("--reason=");
        if (!joined && (arguments[at] != "--reason" || at + 1 == arguments.size()))
            return false;
        agentRequest.reason = joined ? arguments[at].substr(arguments[at].find('=') + 1) : arguments[at + 1];
        const auto first = arguments.begin() + static_cast<std::ptrdiff_t>(at);
        arguments.erase(first, first + (joined ? 1 : 2));
        return true;
    };
    std::size_t next = 1;
    bool hasReason = false;
    while (next < arguments.size()) {
        if (takeReason(next)) {
            hasReason = true;
        } else if (arguments[next] == "--timeout" && next + 1 < arguments.size()) {
            words.insert(words.end(), {arguments[next], arguments[next + 1]});
            next += 2;
        } else {
            break;
        }
    }
    // After "--" the words are a command's own, so a reason can only come last.
    const bool separated = next < arguments.size() && arguments[next] == "--";
    next += separated ? 1 : 0;
    const std::size_t earliest = separated ? std::max(next, arguments.size() - 2) : next;
    for (std::size_t at = arguments.size(); !hasReason && at > earliest; --at)
        hasReason = takeReason(at - 1);
    if (!hasReason && arguments.back() == "--reason")
        return fail(Error::Code::Invalid, "--reason needs a text");
    words.insert(words.end(), arguments.begin() + static_cast<std::ptrdiff_t>(next), arguments.end());
    return agentRequest;
}

QObject* plead(supervisor::Approvals& approvals, const supervisor::SandboxPtr& sandbox,
               AgentRequest agentRequest, std::function<void(const Outcome&)> done)
{
    auto* pleading = new Pleading(approvals, sandbox, std::move(agentRequest), std::move(done));
    pleading->begin();
    return pleading;
}

} // namespace paddock::ask
