#include "core/supervisor/sandboxes/sandbox.h"

#include "core/api/types/codec.h"
#include "core/api/types/run_events.h"
#include "core/files/workspace/revealing.h"
#include "core/supervisor/sandboxes/registry.h"
#include "core/supervisor/sandboxes/run.h"

#include <nlohmann/json.hpp>

namespace paddock::supervisor {
namespace {

bool differ(limits::Kind kind, const limits::Limits& one, const limits::Limits& other)
{
    switch (kind) {
    case limits::Kind::Memory:
        return one.memory != other.memory;
    case limits::Kind::Cpus:
        return one.cpus != other.cpus;
    case limits::Kind::Processes:
        return one.processes != other.processes;
    case limits::Kind::Disk:
        return one.disk != other.disk;
    case limits::Kind::Time:
        break;
    }
    return one.time != other.time;
}

} // namespace

Sandbox::Sandbox(Services& services, Registry& registry, StoredSandbox stored, Switches switches)
    : m_services(services), m_registry(&registry), m_stored(std::move(stored)),
      m_switches(std::move(switches)), m_recorder(std::make_shared<Recorder>(*services.store.writer, id())),
      m_strand(services.workers), m_files(std::make_shared<Files>(services, id(), m_stored.searchPath))
{}

Sandbox::~Sandbox() = default;

Run* Sandbox::liveRun() const
{
    return m_run && !m_run->isEnding() ? m_run.get() : nullptr;
}

void Sandbox::save() const
{
    if (auto* registry = qobject_cast<Registry*>(m_registry))
        registry->save(*this);
}

void Sandbox::announce() const
{
    if (auto* registry = qobject_cast<Registry*>(m_registry); registry && !m_removed)
        emit registry->changed(*this);
}

database::SandboxRow Sandbox::rowToStore() const
{
    if (!m_commandIsUnmasked)
        return m_stored.toRow();
    StoredSandbox stored = m_stored;
    stored.spec.command.clear();
    stored.spec.resumeCommand.clear();
    stored.spec.prompt.clear();
    return stored.toRow();
}

bool Sandbox::addNotice(const std::string& notice)
{
    if (std::ranges::count(m_stored.notices, notice) > 0)
        return false;
    m_stored.notices.push_back(notice);
    announce();
    return true;
}

void Sandbox::replaceNotice(const std::string& lead, const std::string& rest)
{
    auto& notices = m_stored.notices;
    if (std::ranges::count(notices, lead + rest) > 0)
        return;
    const auto dropped =
        std::erase_if(notices, [&](const std::string& old) { return old.starts_with(lead); });
    if (!rest.empty())
        notices.push_back(lead + rest);
    if (!rest.empty() || dropped > 0)
        save();
}

void Sandbox::noteFilesChanged(std::optional<std::size_t> changes)
{
    m_stored.changes = changes.value_or(m_stored.changes);
    ++m_status.revision;
    save();
}

void Sandbox::noteNeighbourChanged()
{
    ++m_status.revision;
    announce();
}

void Sandbox::noteExport()
{
    ++m_stored.exports;
    save();
}

void Sandbox::setDestination(const std::string& repository, const std::string& branch)
{
    if (m_stored.destination(repository) == branch)
        return;
    if (branch.empty())
        m_stored.destinations.erase(repository);
    else
        m_stored.destinations[repository] = branch;
    ++m_status.revision;
    save();
}

void Sandbox::setPullRequest(const std::optional<api::PullRequestStatus>& status)
{
    if (std::exchange(m_stored.pullRequest, status) != status)
        save();
}

void Sandbox::noteRevealed(const std::vector<std::string>& paths)
{
    workspace::forgetHidden(m_stored.hidden, m_stored.notices, paths);
    save();
}

void Sandbox::noteWaiting(std::size_t requests)
{
    if (std::exchange(m_status.waiting, requests) != requests)
        announce();
}

void Sandbox::noteAlert(const limits::Alert& alert)
{
    m_status.alerts.insert_or_assign(alert.kind, alert);
    announce();
}

void Sandbox::noteAgentReport(bool awaitsInput, const std::string& conversation)
{
    bool changed = std::exchange(m_status.awaitsInput, awaitsInput) != awaitsInput;
    if (!conversation.empty())
        changed = std::exchange(m_stored.conversation, conversation) != conversation || changed;
    if (changed)
        save();
}

void Sandbox::setConversation(const std::string& conversation)
{
    if (std::exchange(m_stored.conversation, conversation) != conversation)
        save();
}

void Sandbox::changeTask(const std::function<void(TaskStatus&)>& change)
{
    const TaskStatus before = m_stored.task;
    change(m_stored.task);
    if (m_stored.task != before)
        save();
}

void Sandbox::keepAlways()
{
    if (std::exchange(m_stored.spec.keep, Keep::Always) != Keep::Always)
        save();
}

void Sandbox::changeSpec(const std::function<void(Spec&)>& change)
{
    change(m_stored.spec);
    save();
}

void Sandbox::leavePool(Keep keep)
{
    m_stored.spec.keep = keep;
    m_stored.spec.title = "From the pool " + std::exchange(m_switches.pool, {});
    save();
    // Its pool stops it after one command, unless it is kept.
    m_switches.endsWithDaemon = keep != Keep::Always;
    outlastDaemon();
}

// They count at once, so that a second change begins from the first. Only a run can refuse them.
void Sandbox::setLimits(const limits::Limits& limits, const std::map<std::string, std::string>& typed,
                        const loop::Done<>& done)
{
    const limits::Limits before = std::exchange(m_stored.limits, limits);
    const auto conclude = [self = shared_from_this(), before, limits, typed,
                           done](const Result<runner::Done>& set) {
        if (!set && self->liveRun()) {
            self->m_stored.limits = before;
            return done(fail(set.error()));
        }
        for (const auto& [name, value] : typed)
            self->m_stored.spec.limits[name] = value;
        std::erase_if(self->m_status.alerts, [&](const auto& alert) {
            return typed.contains(std::string(nameOf(alert.first))) || differ(alert.first, before, limits);
        });
        const api::LimitsEvent event{self->m_stored.shownLimits()};
        self->m_recorder->record(event);
        if (const Run* run = self->liveRun())
            run->tellAgent("limits", api::encode(event));
        self->save();
        done({});
    };
    if (const Run* run = liveRun())
        run->runner().call(runner::SetLimits{limits}, conclude);
    else
        conclude(runner::Done{});
}

void Sandbox::setPolicy(std::shared_ptr<const policy::Policy> policy, Reach reach)
{
    m_policy = std::move(policy);
    m_stored.reach = std::move(reach);
    rememberRun();
    save();
}

void Sandbox::noteSuspended(bool suspended)
{
    m_stored.state = suspended ? State::Suspended : State::Running;
    if (suspended)
        m_recorder->record(api::SuspendEvent{});
    else
        m_recorder->record(api::ResumeEvent{});
    save();
}

void Sandbox::forgetMainSession(const SessionPtr& session)
{
    if (m_mainSession == session)
        m_mainSession.reset();
}

} // namespace paddock::supervisor
