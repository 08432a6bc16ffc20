#include "core/features/remotes/service.h"

#include "core/api/types/file_events.h"
#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/features/remotes/questions.h"
#include "core/files/remotes/fetcher.h"
#include "core/setup/blueprint/built.h"
#include "core/supervisor/approvals/hosts.h"
#include "core/supervisor/sandboxes/git_remotes.h"

namespace paddock::remotes {

/// One run's fetchers. Each works on a strand of its own, so a remote that hangs holds up no other.
class RunFetchers {
public:
    struct Line {
        loop::Strand strand;
        std::shared_ptr<Fetcher> fetcher;
        /// The packs that the last event stands for. After its list, git fetches once, and again for tags.
        int recordedPacks = 0;
    };

    explicit RunFetchers(supervisor::Services& services) : m_services(services) {}

    Line& of(const Remote& remote)
    {
        const std::pair key(remote.checkout, remote.shown);
        if (!m_lines.contains(key))
            m_lines.emplace(key, Line{loop::Strand(m_services.workers),
                                      std::make_shared<Fetcher>(m_services.newScratch())});
        return m_lines.at(key);
    }

    void end()
    {
        for (auto& [key, line] : m_lines)
            line.strand.start([fetcher = line.fetcher] { fetcher->forget(); });
    }

private:
    supervisor::Services& m_services;
    std::map<std::pair<std::string, std::string>, Line> m_lines;
};

namespace {

using approvals::Answer;
using approvals::GrantUse;

/// Whether the sandbox could try by itself without anybody being asked.
bool mayGoDirectly(const policy::NetworkRules& rules, const Remote& remote, const std::string& hostAndPort)
{
    // A path may be mounted, and a port of the user's may be forwarded.
    if (!remote.localPath.empty() || hostAndPort.starts_with(':') || hostAndPort.starts_with("localhost:") ||
        hostAndPort.starts_with("127.") || hostAndPort.starts_with("[::1]:"))
        return true;
    const auto to = supervisor::destinationOf(hostAndPort);
    return to && to->port && rules.decide(to->host, *to->port).verdict == policy::Verdict::Allow;
}

/// One call of the helper.
class Errand : public std::enable_shared_from_this<Errand> {
public:
    Errand(supervisor::Approvals& approvals, supervisor::Sandbox& sandbox, RunFetchers& fetchers,
           runner::AgentRequest request, Service::Asking asking)
        : m_approvals(approvals), m_sandbox(sandbox), m_fetchers(fetchers), m_request(std::move(request)),
          m_asking(std::move(asking))
    {}
    Errand(const Errand&) = delete;
    Errand& operator=(const Errand&) = delete;
    ~Errand() { m_cancellation.request(); }

    void begin(supervisor::Services& services)
    {
        const auto verbs = {"route", "list", "fetch", "push"};
        if (m_request.words.size() < 2 || std::ranges::count(verbs, verb()) == 0)
            return refuse("`paddock-ask git` is for git itself; use `git fetch`", runner::status::usage);
        services.workers.run(
            [state = services.places.state, spec = m_sandbox.spec(), caller = m_sandbox.run()->caller(),
             mode = m_sandbox.stored().reach.workspace]() -> Result<std::vector<Remote>> {
                if (mode == api::WorkspaceMode::Empty)
                    return {};
                return supervisor::remotesOfSandbox(state, spec, caller);
            },
            [weak = weak_from_this()](const Result<std::vector<Remote>>& all) {
                if (const auto self = weak.lock())
                    all ? self->goOn(*all) : self->refuse(all.error().message());
            });
    }

private:
    const std::string& verb() const { return m_request.words.front(); }
    std::span<const std::string> furtherWords() const { return std::span(m_request.words).subspan(2); }

    void refuse(const std::string& sentence, int status = runner::status::denied) const
    {
        m_asking.answer({status, {}, "paddock: " + sentence + '\n'});
    }

    void goOn(const std::vector<Remote>& all)
    {
        if (!m_sandbox.liveRun())
            return refuse("the sandbox has stopped");
        const Remote* remote = findRemote(all, m_request.words.at(1), m_request.folder);
        if (verb() == "route")
            return m_asking.answer({.output = routeTo(remote)});
        if (!remote)
            return refuse("that is not a remote of the user's repository");
        m_remote = *remote;
        if (verb() == "push")
            return ask(pushQuestion(m_remote, furtherWords()), &Errand::onPushAnswered);
        ask(fetchQuestion(m_remote, all), &Errand::onFetchAnswered);
    }

    std::string routeTo(const Remote* remote) const
    {
        if (!remote)
            return "foreign";
        const bool isOpen = !furtherWords().empty() &&
                            mayGoDirectly(rulesFor(m_approvals, m_sandbox), *remote, furtherWords().front());
        return isOpen ? "either" : "outside";
    }

    void ask(approvals::Question question, void (Errand::*then)(const Answer&))
    {
        question.process = "git";
        question.pid = m_request.pid;
        // Such a sandbox does not get the project's hosts either.
        const auto& built = m_sandbox.spec().built;
        const auto use = [isApart = built && built->ownNetworkOnly &&
                                    built->draft.empty()](const approvals::Grant& grant) {
            return isApart && grant.allow && grant.scope == api::Scope::Project ? GrantUse::Ignores
                                                                                : GrantUse::Spends;
        };
        const auto onAnswer = [weak = weak_from_this(), then](const Answer& answer) {
            if (const auto self = weak.lock())
                (*self.*then)(answer);
        };
        m_requests.push_back(m_approvals.askForRunner(m_sandbox.shared_from_this(), std::move(question),
                                                      m_asking.ancestry, onAnswer, {.use = use}));
    }

    void onPushAnswered(const Answer& answer)
    {
        // That yes was left over from an earlier push, which had stopped waiting.
        if (answer.allow && answer.by == Answer::By::Grant)
            return ask(pushQuestion(m_remote, furtherWords()), &Errand::onPushAnswered);
        refuse(whyNotPushed(answer));
    }

    void onFetchAnswered(const Answer& answer)
    {
        if (!answer.allow)
            return refuse(whyNotFetched(m_remote, answer));
        if (!m_sandbox.liveRun())
            return refuse("the sandbox has stopped");
        const bool isList = verb() == "list";
        auto& line = m_fetchers.of(m_remote);
        if (isList || line.recordedPacks-- <= 0)
            m_sandbox.recorder()->record(api::FetchEvent{.remote = m_remote.name, .url = m_remote.shown});
        line.recordedPacks = isList ? 2 : std::max(line.recordedPacks, 0);
        line.strand.run(
            [fetcher = line.fetcher, remote = m_remote, isList, cancellation = m_cancellation,
             words = std::vector(furtherWords().begin(), furtherWords().end()),
             environment = m_sandbox.run()->caller().environment]() -> Result<sys::UniqueFd> {
                const sys::CancellationScope scope(cancellation);
                TRY(sys::checkCancelled());
                const auto git = TRY(OutsideGit::forRemote(remote, environment));
                return isList ? fetcher->list(git) : fetcher->fetch(git, TRY(Order::from(words)));
            },
            [weak = weak_from_this()](Result<sys::UniqueFd> file) {
                if (const auto self = weak.lock())
                    self->deliver(std::move(file));
            });
    }

    void deliver(Result<sys::UniqueFd> file) const
    {
        if (!file && file.error().code() == Error::Code::Invalid)
            return refuse(file.error().message(), runner::status::usage);
        if (!file)
            return refuse("the user's git could not fetch from " + text::visible(m_remote.shown) + ": " +
                          file.error().message() + ". The user can see more with `git fetch` outside.");
        if (verb() == "fetch")
            m_sandbox.addNotice("It has fetched newer commits. What it pulls shows among its changes until "
                                "you pull too, and update the sandbox.");
        backend::Fds fds;
        fds.push_back(std::move(*file));
        m_asking.answer({}, std::move(fds));
    }

    supervisor::Approvals& m_approvals;
    supervisor::Sandbox& m_sandbox; ///< Its run holds this, and the fetchers.
    RunFetchers& m_fetchers;
    runner::AgentRequest m_request;
    Service::Asking m_asking;
    Remote m_remote;
    std::vector<std::shared_ptr<void>> m_requests;
    sys::Cancellation m_cancellation;
};

} // namespace

Service::Service(supervisor::Services& services, supervisor::Approvals& approvals)
    : m_services(services), m_approvals(approvals)
{
    approvals.addKind(fetchKind());
    approvals.addKind({.name = api::RequestKind::Push});
}

supervisor::RunQuestions::Pending Service::answer(const supervisor::SandboxPtr& sandbox,
                                                  const runner::AgentRequest& request, const Asking& asking)
{
    RunFetchers* fetchers = m_runs.find(sandbox->run());
    if (!fetchers)
        fetchers = &m_runs.add(*sandbox->run(), std::make_unique<RunFetchers>(m_services));
    auto errand = std::make_shared<Errand>(m_approvals, *sandbox, *fetchers, request, asking);
    errand->begin(m_services);
    return errand;
}

} // namespace paddock::remotes
