#include "core/features/ask/agent_request.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/ask/host_command.h"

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
    if (agentRequest.words.empty())
        return fail(Error::Code::Invalid, "say what you ask for; `paddock-ask --help` shows how");
    // A program that opens a link has no words of its own to give.
    if (text::trim(agentRequest.reason).empty() && kind != api::RequestKind::Browser)
        return fail(Error::Code::Invalid, "tell the user why, with --reason TEXT");
    if (agentRequest.reason.size() > longestReason)
        return fail(Error::Code::Limit, "the reason is longer than 2000 bytes; shorten it");
    const std::string all = text::join(agentRequest.words, " ");
    if (all.size() > mostWordBytes)
        return fail(Error::Code::Limit, "the request is longer than 16 KB; shorten it");
    if (all.contains('\0') || agentRequest.folder.contains('\0'))
        return fail(Error::Code::Invalid, "a request cannot hold a NUL byte");
    if (kind == api::RequestKind::Host && agentRequest.words.size() > mostHostsAtOnce)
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
class Pleading : public std::enable_shared_from_this<Pleading> {
public:
    Pleading(supervisor::Approvals& approvals, const supervisor::SandboxPtr& sandbox,
             AgentRequest agentRequest, supervisor::RunQuestions::Asking<AgentRequest> asking)
        : m_approvals(approvals), m_sandbox(*sandbox), m_agentRequest(std::move(agentRequest)),
          m_asking(std::move(asking))
    {}

    void begin()
    {
        const auto kind = checkAgentRequest(m_approvals, m_agentRequest);
        if (!kind)
            return add(turnedAway(status::usage, kind.error().message()));
        m_kind = *kind;
        if (m_kind != api::RequestKind::Host)
            return describe({m_agentRequest.words, m_agentRequest.folder});
        m_left = m_agentRequest.words.size();
        for (const auto& word : m_agentRequest.words)
            describe({{word}, m_agentRequest.folder});
    }

private:
    void describe(const supervisor::Asked& asked)
    {
        if (!m_sandbox.run())
            return add(turnedAway(status::denied, "the sandbox has stopped"));
        m_approvals.kinds().at(m_kind).describe(
            m_sandbox.shared_from_this(), asked,
            [weak = weak_from_this()](Result<supervisor::Described> described) {
                if (const auto self = weak.lock())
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
        question.process = m_agentRequest.process;
        question.pid = m_agentRequest.pid;
        m_pending.push_back(m_approvals.askForRunner(
            m_sandbox.shared_from_this(), question, m_asking.ancestry,
            [weak = weak_from_this(), target = question.target](const Answer& answer) {
                if (const auto self = weak.lock())
                    self->add(outcomeOf(self->m_kind, target, answer));
            }));
    }

    void add(const Outcome& part)
    {
        m_outcome.status = std::max(m_outcome.status, part.status);
        m_outcome.output += part.output;
        m_outcome.errors += part.errors;
        if (--m_left == 0)
            m_asking.answer(m_outcome);
    }

    supervisor::Approvals& m_approvals;
    supervisor::Sandbox& m_sandbox; ///< Its run holds this.
    AgentRequest m_agentRequest;
    api::RequestKind m_kind{};
    supervisor::RunQuestions::Asking<AgentRequest> m_asking;
    std::vector<supervisor::RunQuestions::Pending> m_pending;
    std::size_t m_left = 1;
    Outcome m_outcome;
};

} // namespace

supervisor::RunQuestions::Pending plead(supervisor::Approvals& approvals,
                                        const supervisor::SandboxPtr& sandbox,
                                        const AgentRequest& agentRequest,
                                        const supervisor::RunQuestions::Asking<AgentRequest>& asking)
{
    auto pleading = std::make_shared<Pleading>(approvals, sandbox, agentRequest, asking);
    pleading->begin();
    return pleading;
}

} // namespace paddock::ask
