#include "core/features/commands/commands.h"

#include "core/api/types/events.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/command_rules.h"
#include "core/supervisor/sandboxes/activity.h"
#include "core/supervisor/sandboxes/run.h"

#include <QPointer>

namespace paddock::commands {
namespace {

using policy::Verdict;
using watch::ExecDecision;

constexpr std::size_t longestShownCommand = 32 << 10;
constexpr std::size_t longestNamedCommand = 200;

/// A command that a rule has caught. Its arguments are masked, and cut off if they are very long.
struct Caught {
    watch::Attempt attempt;
    policy::Decision decision;

    /// With the program's plain name, however it was called.
    std::string line() const
    {
        auto words = attempt.event.argv;
        words.resize(std::max<std::size_t>(1, words.size()));
        words.front() = sys::baseName(attempt.event.path);
        return text::showCommand(words);
    }

    std::string shortLine() const
    {
        const std::string whole = line();
        return whole.size() > longestNamedCommand ? text::visible(whole.substr(0, longestNamedCommand)) + "…"
                                                  : whole;
    }

    void record(supervisor::Recorder& recorder, Verdict verdict, const std::string& rule) const
    {
        const watch::ExecEvent& event = attempt.event;
        recorder.record(api::CommandEvent{.pid = event.pid,
                                          .ppid = event.parent,
                                          .path = event.path,
                                          .argv = event.argv,
                                          .cwd = event.folder,
                                          .verdict = supervisor::recordedVerdict(verdict),
                                          .rule = rule});
    }

    ExecDecision refusal(const std::string& rule) const
    {
        return {ExecDecision::Action::Refuse,
                "paddock: the command `" + shortLine() + "` was denied (" + text::visible(rule) +
                    "). Only the user can allow it: do not work around this.\n"};
    }

    approvals::Question question() const
    {
        const watch::ExecEvent& event = attempt.event;
        const std::string& rule = decision.rule;
        const std::string words = decision.byDefault ? text::visible(sys::baseName(event.path))
                                                     : rule.substr(4, rule.find(" (") - 4);
        const std::string program = attempt.realPath.empty() ? event.path : attempt.realPath;
        return {.kind = api::RequestKind::Command,
                .target = line(),
                .data = words + '\n' + program,
                .verb = "run",
                .risk = "It runs inside the sandbox, and can use the hosts and secrets that the sandbox has.",
                .details = {{"Program", program}, {"Folder", event.folder}, {"Rule", rule}},
                .choices = {{"exact", "With these arguments"}, {"any", "Any " + words}},
                .pid = event.pid};
    }
};

/// One paused `execve`, from its question to its answer. It belongs to the run.
class HeldCommand : public QObject {
public:
    HeldCommand(supervisor::Approvals& approvals, const supervisor::SandboxPtr& sandbox, Caught caught,
                std::shared_ptr<sys::UniqueFd> pidFd)
        : QObject(sandbox->run()), m_run(*sandbox->run()), m_recorder(sandbox->recorder()),
          m_caught(std::move(caught)), m_pidFd(std::move(pidFd)),
          m_gone(
              m_pidFd->get(), loop::FdWatch::Ready::ToRead,
              [this, &approvals] {
                  approvals.withdraw(m_ticket);
                  finish({.rule = "the program ended while it waited"});
              },
              this)
    {
        m_gone.setEnabled(true);
        auto question = m_caught.question();
        const auto asker = m_run.watcher().processes().ancestry(*question.pid);
        if (!asker.empty() && !asker.front().empty())
            question.process = m_recorder->mask(sys::baseName(asker.front().front()));
        m_ticket = approvals.ask(sandbox, std::move(question), [self = QPointer(this)](const auto& answer) {
            if (self)
                self->finish(answer);
        });
    }

private:
    void finish(const approvals::Answer& answer)
    {
        m_gone.setEnabled(false);
        if (answer.by != approvals::Answer::By::Ended)
            m_caught.record(*m_recorder, answer.allow ? Verdict::Allow : Verdict::Deny, answer.rule);
        m_run.watcher().answer(m_caught.attempt.id,
                               answer.allow ? ExecDecision{} : m_caught.refusal(answer.rule));
        deleteLater();
    }

    supervisor::Run& m_run;
    std::shared_ptr<supervisor::Recorder> m_recorder;
    Caught m_caught;
    std::shared_ptr<sys::UniqueFd> m_pidFd;
    loop::FdWatch m_gone;
    approvals::Ticket m_ticket = 0;
};

/// Runs on the watcher's thread, which ends before the run does.
struct CommandCheck {
    policy::Policy::Commands rules;
    supervisor::Approvals* approvals;
    supervisor::Run* run;
    std::weak_ptr<supervisor::Sandbox> sandbox; ///< For the main loop only.
    std::shared_ptr<supervisor::Recorder> recorder;

    ExecDecision operator()(const watch::Attempt& attempt) const
    {
        const watch::ExecEvent& event = attempt.event;
        auto decision =
            policy::decideCommand(rules, {event.argv, event.path, attempt.realPath, event.truncated});
        // An allow-list must not take away the agent's way to ask.
        if (decision.verdict == Verdict::Allow || (decision.byDefault && attempt.realPath == wire::initPath))
            return {};
        Caught caught{attempt, std::move(decision)};
        caught.attempt.event.argv = recorder->mask(event.argv);
        watch::cutArguments(caught.attempt.event, longestShownCommand);
        if (caught.decision.verdict == Verdict::Deny)
            return deny(caught, caught.decision.rule);
        if (caught.attempt.event.truncated)
            return deny(caught, caught.decision.rule + ", and it is too long to be shown");
        auto pidFd = sys::duplicate(attempt.pidFd);
        if (!pidFd)
            return deny(caught, pidFd.error().message());
        caught.record(*recorder, Verdict::Hold, caught.decision.rule);
        onMain(
            [approvals = approvals, caught, gone = std::make_shared<sys::UniqueFd>(std::move(*pidFd))](
                const supervisor::SandboxPtr& owner) { new HeldCommand(*approvals, owner, caught, gone); });
        return {ExecDecision::Action::Hold};
    }

    ExecDecision deny(const Caught& caught, const std::string& rule) const
    {
        caught.record(*recorder, Verdict::Deny, rule);
        onMain([line = caught.shortLine(), rule](const supervisor::SandboxPtr& owner) {
            owner->run()->noteDenial({api::RequestKind::Command, line, rule});
        });
        return caught.refusal(rule);
    }

    void onMain(std::function<void(const supervisor::SandboxPtr&)> task) const
    {
        run->post([weak = sandbox, task = std::move(task)] { task(weak.lock()); });
    }
};

std::vector<std::string> commandAbilities(const supervisor::Sandbox& sandbox)
{
    const auto& commands = sandbox.policy()->commands;
    const auto listed = [](const auto& rules) { return text::join(policy::valuesOf(rules), ", "); };
    std::vector<std::string> sentences;
    if (!commands.deny.empty())
        sentences.push_back("These commands are denied: " + listed(commands.deny) + ".");
    if (!commands.ask.empty())
        sentences.push_back("These commands wait for the user's answer: " + listed(commands.ask) + ".");
    if (commands.byDefault.value != Verdict::Allow)
        sentences.push_back(std::string("Commands ") +
                            (commands.byDefault.value == Verdict::Deny ? "are denied" : "wait for the user") +
                            (commands.allow.empty() ? "." : ", except: " + listed(commands.allow) + "."));
    return sentences;
}

} // namespace

Commands::Commands(supervisor::Registry& registry, supervisor::Approvals& approvals) : m_approvals(approvals)
{
    connect(&registry, &supervisor::Registry::runBegan, this, &Commands::enforce);
    connect(&registry, &supervisor::Registry::policyChanged, this, &Commands::enforce);
    const auto covers = [](const approvals::Grant& grant, const approvals::Question& question) {
        return grant.data == question.data && (grant.target == question.target ||
                                               (grant.choice == "any" && grant.scope != api::Scope::Once));
    };
    approvals.addKind({.name = api::RequestKind::Command, .covers = covers, .abilities = commandAbilities});
}

void Commands::enforce(const supervisor::SandboxPtr& sandbox)
{
    if (!sandbox->run())
        return;
    watch::ExecCheck execCheck;
    if (const auto& rules = sandbox->policy()->commands; policy::restrictsCommands(rules))
        execCheck = CommandCheck{rules, &m_approvals, sandbox->run(), sandbox, sandbox->recorder()};
    sandbox->run()->watcher().setExecCheck(std::move(execCheck));
}

} // namespace paddock::commands
