#include "core/features/commands/commands.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/supervisor/protocol/wording.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::commands {
namespace {

using policy::Verdict;
using Asking = supervisor::RunQuestions::Asking<runner::HeldCommand>;

approvals::Question questionAbout(runner::HeldCommand held, const Asking& asking,
                                  const supervisor::Recorder& recorder)
{
    watch::ExecEvent& event = held.command;
    event.argv = recorder.mask(event.argv);
    const std::string& rule = held.decision.rule;
    const std::string words = held.decision.byDefault ? text::visible(sys::baseName(event.path))
                                                      : rule.substr(4, rule.find(" (") - 4);
    const std::string program = held.realPath.empty() ? event.path : held.realPath;
    const bool hasAsker = !asking.ancestry.empty() && !asking.ancestry.front().empty();
    return {.kind = api::RequestKind::Command,
            .target = runner::commandLineOf(event),
            .data = words + '\n' + program,
            .verb = "run",
            .risk = "It runs inside the sandbox, and can use the hosts and secrets that the sandbox has.",
            .details = {{"Program", program}, {"Folder", event.folder}, {"Rule", rule}},
            .choices = {{"exact", "With these arguments"}, {"any", "Any " + words}},
            .process = hasAsker ? recorder.mask(sys::baseName(asking.ancestry.front().front())) : "",
            .pid = event.pid};
}

void enforce(const supervisor::SandboxPtr& sandbox)
{
    if (const supervisor::Run* run = sandbox->run())
        run->runner().send(runner::SetCommandRules{sandbox->policy()->commands});
}

void askAboutCommands(supervisor::Approvals& approvals, const supervisor::SandboxPtr& sandbox)
{
    sandbox->run()->questions().serve<runner::HeldCommand>(
        [&approvals, weak = std::weak_ptr(sandbox)](const runner::HeldCommand& held, const Asking& asking) {
            const auto owner = weak.lock();
            return approvals.askForRunner(owner, questionAbout(held, asking, *owner->recorder()),
                                          asking.ancestry, [asking](const approvals::Answer& answer) {
                                              if (answer.by != approvals::Answer::By::Ended)
                                                  asking.answer({answer.allow, answer.rule});
                                          });
        });
}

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

void serveCommandRules(supervisor::Registry& registry, supervisor::Approvals& approvals)
{
    QObject::connect(&registry, &supervisor::Registry::runBegan, &approvals,
                     [&approvals](const supervisor::SandboxPtr& sandbox) {
                         askAboutCommands(approvals, sandbox);
                         enforce(sandbox);
                     });
    QObject::connect(&registry, &supervisor::Registry::policyChanged, &approvals, enforce);
    const auto covers = [](const approvals::Grant& grant, const approvals::Question& question) {
        return grant.data == question.data && (grant.target == question.target ||
                                               (grant.choice == "any" && grant.scope != api::Scope::Once));
    };
    approvals.addKind({.name = api::RequestKind::Command, .covers = covers, .abilities = commandAbilities});
}

} // namespace paddock::commands
