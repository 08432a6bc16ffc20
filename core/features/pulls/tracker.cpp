#include "core/features/pulls/tracker.h"

#include "core/api/types/codec.h"
#include "core/base/sys/files.h"
#include "core/base/text/json.h"
#include "core/features/pulls/github.h"

#include <QCoreApplication>
#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::pulls {
namespace {

using namespace std::chrono_literals;

Result<std::string> variablesFile(supervisor::Files& files)
{
    return TRY(files.workspace())->folder + "/gh-variables";
}

Result<sys::Environment> loadVariables(supervisor::Files& files)
{
    return api::decode<sys::Environment>(
        TRY(text::decodeJson(TRY(sys::readFile(TRY(variablesFile(files)))))));
}

} // namespace

Tracker::Tracker(supervisor::Services& services, supervisor::Registry& registry)
    : m_services(services), m_registry(registry)
{
    using supervisor::Registry;
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, &Tracker::lookAtNext);
    connect(&registry, &Registry::recovered, this, [this] { m_timer.start(0); });
    connect(&registry, &Registry::removed, this,
            [this](const supervisor::Sandbox& sandbox) { m_entries.erase(sandbox.id()); });
    connect(qApp, &QCoreApplication::aboutToQuit, this, [this] { m_ending.request(); });
    m_timer.start(0);
}

void Tracker::useEnvironment(const supervisor::SandboxPtr& sandbox, const sys::Environment& environment)
{
    if (sandbox->isRemoved() ||
        std::exchange(m_entries[sandbox->id()].environment, environment) == environment)
        return;
    sandbox->withFilesAsTheyAre([kept = api::encodeText(storableVariables(environment, sandbox->project()))](
                                    supervisor::Files& files) {
        if (const auto file = variablesFile(files))
            ignore(sys::replaceFile(*file, kept));
    });
}

void Tracker::note(const supervisor::SandboxPtr& sandbox, const api::PullRequestStatus& status,
                   std::uint64_t ticket)
{
    if (sandbox->isRemoved())
        return;
    Entry& entry = m_entries[sandbox->id()];
    if (ticket < entry.ticket)
        return;
    entry.ticket = ticket;
    if (sandbox->stored().pullRequest != status)
        entry.lastNews = Clock::now();
    sandbox->setPullRequest(status);
    plan(*sandbox);
}

void Tracker::expectNews(const supervisor::Sandbox& sandbox)
{
    if (sandbox.isRemoved())
        return;
    m_entries[sandbox.id()].lastNews = Clock::now();
    plan(sandbox);
}

void Tracker::plan(const supervisor::Sandbox& sandbox)
{
    Entry& entry = m_entries[sandbox.id()];
    const auto quiet = Clock::now() - entry.lastNews;
    const auto& status = sandbox.stored().pullRequest;
    const bool isRunning = status && status->checks == api::ChecksState::Pending && quiet < 1h;
    const Clock::duration longest = isRunning ? 1min : quiet < 24h ? 5min : 30min;
    entry.due = Clock::now() + std::clamp<Clock::duration>(quiet / 3, 5s, longest);
    m_timer.start(0);
}

void Tracker::lookAtNext()
{
    if (m_isLooking)
        return;
    supervisor::SandboxPtr next;
    for (const auto& sandbox : m_registry.sandboxes())
        if (const auto& status = sandbox->stored().pullRequest;
            status && isOpen(*status) && (!next || m_entries[sandbox->id()].due < m_entries[next->id()].due))
            next = sandbox;
    if (!next)
        return;
    const Entry& entry = m_entries[next->id()];
    if (entry.due > Clock::now())
        return m_timer.start(std::chrono::ceil<std::chrono::milliseconds>(entry.due - Clock::now()));
    if (entry.environment)
        return look(next, *entry.environment);

    m_isLooking = true;
    next->withFilesAsTheyAre(loadVariables, [this, next](const Result<sys::Environment>& stored) {
        m_isLooking = false;
        if (!next->isRemoved() && !m_entries[next->id()].environment)
            m_entries[next->id()].environment = stored.value_or(sys::Environment());
        m_timer.start(0);
    });
}

void Tracker::look(const supervisor::SandboxPtr& sandbox, const sys::Environment& environment)
{
    m_isLooking = true;
    m_services.workers.run(
        [environment, project = sandbox->project(), ending = m_ending,
         status =
             sandbox->stored().pullRequest.value_or(api::PullRequestStatus())]() -> Result<api::PullRequest> {
            const sys::CancellationScope scope(ending);
            const auto gh = TRY(Gh::in(project, environment));
            auto pull = TRY(readPullRequest(gh, TRY(addressOf(status)), Detail::Status));
            pull.status.branch = status.branch;
            return pull;
        },
        [this, sandbox, taken = ticket()](const Result<api::PullRequest>& pull) {
            m_isLooking = false;
            // Without the network or a login, the last status stands.
            if (pull)
                note(sandbox, pull->status, taken);
            if (!sandbox->isRemoved())
                plan(*sandbox);
            m_timer.start(0);
        });
}

} // namespace paddock::pulls
