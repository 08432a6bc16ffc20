#include "core/api/types/process_events.h"
#include "core/setup/agents/profiles.h"
#include "core/supervisor/protocol/wording.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/turns/boundaries.h"
#include "core/supervisor/turns/status.h"
#include "core/supervisor/turns/texts.h"
#include "core/supervisor/turns/turns.h"

#include <algorithm>

namespace paddock::supervisor {
namespace {

using runner::HookWord;

constexpr std::size_t longestToolName = 100;
constexpr std::size_t longestToolDetail = 1000;
constexpr const char* waitingNote = "awaits input";

/// An unattended task ends instead of waiting.
bool canBeTypedAt(const Run& run)
{
    return std::ranges::any_of(run.sessions(),
                               [](const SessionPtr& session) { return session->terminal().has_value(); });
}

api::AgentEvent eventOf(const Recorder& recorder, const runner::HookReport& report)
{
    if (report.word != HookWord::Tool)
        return {report.word == HookWord::Working ? api::AgentActivity::Working : api::AgentActivity::Waiting};
    return {.activity = api::AgentActivity::Tool,
            .tool = recorder.mask(report.tool).substr(0, longestToolName),
            .detail = recorder.mask(report.detail).substr(0, longestToolDetail)};
}

/// For all but the beginning of a turn. `words` are masked.
void followReport(TaskStatus& task, const runner::HookReport& report, const std::string& words,
                  std::int64_t time)
{
    using enum api::Activity;
    const bool wasBusy = task.inTurn || task.activity == Working || task.activity == Asks;
    // An agent may say again that it waits, or say so before its first prompt.
    if (report.word == HookWord::Tool || (report.endsTurn() && !wasBusy))
        return;
    const auto next = report.word == HookWord::Working    ? Working
                      : report.word == HookWord::Question ? Asks
                      : report.word == HookWord::Waiting  ? Done
                                                          : Idle;
    // One question can be reported twice, the second time without its words.
    if (!words.empty() || task.activity != next)
        task.lastWords = turns::startOf(text::trim(words), turns::longestLastWords);
    turns::setActivity(task, next, time);
    task.inTurn = task.inTurn && !report.endsTurn();
}

} // namespace

void Turns::takeReport(const SandboxPtr& sandbox, const runner::HookReport& report,
                       const database::Source& source, bool recorded)
{
    Recorder& recorder = *sandbox->recorder();
    const bool waits =
        (report.endsTurn() || report.word == HookWord::Question) && canBeTypedAt(*sandbox->run());
    const bool changed = sandbox->status().awaitsInput != waits;
    if (changed)
        sandbox->run()->notes().keep(waitingNote, waits);
    auto words = turns::startOf(recorder.mask(report.text), turns::longestTurnText);
    // See agents::asPlainWords().
    words.erase(words.find_last_not_of(' ') + 1);
    const bool isBoundary = report.beginsTurn() || (report.endsTurn() && sandbox->stored().task.inTurn);
    const auto time = source.time != 0 ? source.time : text::nowMs();

    std::int64_t reportedTokens = 0;
    // The last daemon may have recorded the report, and died before the checkpoint.
    if (report.beginsTurn()) {
        storeBeginning(sandbox, boundaryOf(*sandbox, source), words, source);
    } else if (report.endsTurn() && (isBoundary || recorded)) {
        auto boundary = boundaryOf(*sandbox, source);
        boundary.state =
            report.word == HookWord::Waiting ? api::TurnState::Done : api::TurnState::Interrupted;
        boundary.reply = words;
        if (boundary.tokens == 0 && report.tokens > 0) {
            std::tie(boundary.tokens, boundary.tokensReported) = std::pair(report.tokens, true);
            reportedTokens = report.tokens;
        }
        storeEnd(sandbox, std::move(boundary), source);
    }

    // A conversation can be resumed only once it has had a prompt.
    const bool resumable = report.word == HookWord::Working && runner::isConversationId(report.conversation);
    sandbox->noteAgentReport(waits, resumable ? report.conversation : "");
    if (recorded)
        return;
    if (report.beginsTurn())
        turns::noteBeginning(*sandbox, words, time);
    else
        sandbox->changeTask([&](TaskStatus& task) {
            // In one step with the turn's end, or a limit would hold the turn that is over.
            task.tokens += reportedTokens;
            task.tokensReported = task.tokensReported || reportedTokens > 0;
            followReport(task, report, words, time);
        });
    // It comes last, since it tells the next daemon that all of the above is stored.
    if (!source.stream.empty() && (report.word == HookWord::Tool || changed || isBoundary))
        recorder.record(eventOf(recorder, report), source);
}

void Turns::follow(const SandboxPtr& sandbox)
{
    Run& run = *sandbox->run();
    const std::weak_ptr<Sandbox> weak = sandbox;
    connect(&run, &Run::hookReported, &run,
            [this, weak](const auto& report, const auto& source, bool recorded) {
                takeReport(weak.lock(), report, source, recorded);
            });
    run.questions().serve<runner::AwaitCheckpoints>([weak](const auto& /*question*/, const auto& asking) {
        weak.lock()->withFiles([](Files&) {}, [asking](const Result<>&) { asking.answer({}); });
        return nullptr;
    });
    if (run.isAdopted()) {
        sandbox->noteAgentReport(run.notes().recall<bool>(waitingNote).value_or(false), {});
    } else if (const auto& agent = sandbox->spec().agent; !agent.empty()) {
        if (const auto profile = agents::findProfile(m_services.places.config, agent)) {
            const auto& fields = profile->reports;
            run.runner().send(runner::SetHookFields{fields.conversation, fields.tool, fields.detail,
                                                    fields.prompt, fields.reply, fields.question,
                                                    fields.tokens});
        }
    }
}

} // namespace paddock::supervisor
