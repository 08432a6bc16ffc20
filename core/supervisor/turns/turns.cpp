#include "core/supervisor/turns/turns.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/setup/agents/profiles.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/turns/boundaries.h"
#include "core/supervisor/turns/status.h"
#include "core/supervisor/turns/summaries.h"

namespace paddock::supervisor {
namespace {

using api::Activity;

/// An empty one for a sandbox without an agent.
agents::Profile profileOf(const Services& services, const Sandbox& sandbox)
{
    const auto& agent = sandbox.spec().agent;
    return agent.empty() ? agents::Profile()
                         : agents::findProfile(services.places.config, agent).value_or(agents::Profile());
}

} // namespace

Turns::Turns(Services& services, Registry& registry) : m_services(services), m_registry(registry)
{
    connect(&registry, &Registry::runBegan, this, &Turns::follow);
    connect(&registry, &Registry::changed, this, &Turns::noticeStartOrEnd);
    for (const auto& sandbox : registry.sandboxes()) {
        if (sandbox->hasSurvivor()) {
            m_running.insert(sandbox->id());
            continue;
        }
        const TaskStatus& task = sandbox->stored().task;
        if (task.inTurn || task.activity == Activity::Working || task.activity == Activity::Asks)
            noteRunEnded(sandbox);
        if (task.turns > 0 || !task.firstPrompt.empty())
            turns::followLog(services, sandbox, [] {});
    }
}

void Turns::noticeStartOrEnd(const Sandbox& changed)
{
    const SandboxPtr sandbox = m_registry.findById(changed.id());
    if (!sandbox || changed.state() == State::Starting)
        return;
    if (changed.state() == State::Stopped || changed.state() == State::Interrupted) {
        if (m_running.erase(changed.id()) > 0)
            noteRunEnded(sandbox);
        return;
    }
    const auto& main = changed.mainSession();
    if (main && main->terminal() && !main->isUnattended())
        m_withTerminal.insert(changed.id());
    if (!m_running.insert(changed.id()).second || changed.stored().task.inTurn)
        return;
    // Nobody can type at an agent without a terminal, so it has its task already.
    const bool hasCommand = main && !main->exit();
    const bool works =
        hasCommand && (main->isUnattended() || !main->terminal()) && !changed.spec().agent.empty();
    if (hasCommand || changed.stored().task.since == 0)
        sandbox->changeTask([&](TaskStatus& task) {
            task.activity = works ? Activity::Working : Activity::Idle;
            task.since = text::nowMs();
        });
}

void Turns::noteRunEnded(const SandboxPtr& sandbox)
{
    const bool hadTerminal = m_withTerminal.erase(sandbox->id()) > 0;
    const bool exited = sandbox->status().endReason == api::EndReason::Exited;
    const TaskStatus before = sandbox->stored().task;
    // An agent with a terminal says when it is done. One that just ends was quit, or has crashed.
    const bool finished = exited && sandbox->stored().exitCode == 0 && !hadTerminal;
    if (before.inTurn) {
        auto boundary = boundaryOf(*sandbox, {});
        boundary.state = finished ? api::TurnState::Done : api::TurnState::Interrupted;
        storeEnd(sandbox, std::move(boundary), {});
    }
    sandbox->changeTask([&](TaskStatus& task) {
        const bool wasBusy =
            task.inTurn || task.activity == Activity::Working || task.activity == Activity::Asks;
        task.inTurn = false;
        if (wasBusy) {
            turns::setActivity(task, finished ? Activity::Done : Activity::Interrupted, text::nowMs());
        } else if (exited && task.turns == 0 && sandbox->spec().agent.empty()) {
            turns::setActivity(task, Activity::Done, text::nowMs());
            // Whoever sat at its terminal has seen it end.
            task.seen = hadTerminal ? task.since : task.seen;
        }
    });
}

turns::Boundary Turns::boundaryOf(const Sandbox& sandbox, const database::Source& source) const
{
    const auto now = text::nowMs();
    turns::Boundary boundary{.sandbox = sandbox.id(),
                             .stamp = {source.stream, source.position},
                             .time = {source.time != 0 ? source.time : now},
                             .conversation = sandbox.stored().conversation,
                             .pause = sandbox.pauser(),
                             .tokens = turns::tokensOfTurn(sandbox.stored().task)};
    boundary.late = std::chrono::milliseconds(now - boundary.time.ms) > runner::hookPatience;
    for (const auto& path : profileOf(m_services, sandbox).ways.history)
        boundary.history.push_back(path.substr(std::string_view("~/").size()));
    return boundary;
}

turns::Summaries Turns::summariesOf(const Sandbox& sandbox) const
{
    return {m_services, sandbox.id(), profileOf(m_services, sandbox).reports.housekeeping};
}

void Turns::storeBeginning(const SandboxPtr& sandbox, turns::Boundary boundary, const std::string& prompt,
                           const database::Source& source)
{
    // What the user has edited meanwhile comes first, so that it is no part of the turn.
    sandbox->withFiles(
        [boundary = std::move(boundary), prompt](Files& files) {
            return turns::storeBeginning(files, boundary, prompt);
        },
        [this, sandbox, held = source.receipt](const Result<>& stored) { afterBoundary(sandbox, stored); });
}

void Turns::storeEnd(const SandboxPtr& sandbox, turns::Boundary boundary, const database::Source& source)
{
    sandbox->withFilesAsTheyAre(
        [boundary = std::move(boundary)](Files& files) { return turns::storeEnd(files, boundary); },
        [this, sandbox, held = source.receipt](const Result<>& stored) { afterBoundary(sandbox, stored); });
}

void Turns::afterBoundary(const SandboxPtr& sandbox, const Result<>& stored)
{
    if (sandbox->isRemoved())
        return;
    sandbox->replaceNotice("A turn could not be stored: ",
                           stored ? "" : text::visible(stored.error().message()));
    sandbox->noteFilesChanged();
    m_services.flushStore([sandbox, summaries = summariesOf(*sandbox)] {
        // One that fails is made again when the turns are listed.
        if (!sandbox->isRemoved())
            sandbox->withFilesAsTheyAre([summaries](Files& files) { ignore(summaries.catchUp(files)); });
    });
}

void Turns::interrupt(const SandboxPtr& sandbox)
{
    if (sandbox->run())
        takeReport(sandbox, {.word = runner::HookWord::Interrupted}, {}, false);
}

void Turns::noteAnswered(const SandboxPtr& sandbox)
{
    if (sandbox->stored().task.activity != Activity::Asks)
        return;
    sandbox->changeTask([](TaskStatus& task) {
        turns::setActivity(task, task.inTurn ? Activity::Working : Activity::Idle, text::nowMs());
        task.lastWords.clear();
    });
    sandbox->noteAgentReport(!sandbox->stored().task.inTurn, {});
}

void Turns::list(const SandboxPtr& sandbox, const loop::Done<std::vector<api::Turn>>& done)
{
    m_services.flushStore([sandbox, done, summaries = summariesOf(*sandbox)] {
        sandbox->withFiles([summaries](Files& files) { return summaries.list(files); },
                           [sandbox, done](Result<std::vector<api::Turn>> all) {
                               if (all && !all->empty() && all->back().state == api::TurnState::Working)
                                   all->back().tokens = turns::tokensOfTurn(sandbox->stored().task);
                               done(std::move(all));
                           });
    });
}

} // namespace paddock::supervisor
