#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/run.h"

#include <algorithm>

namespace paddock::supervisor {
namespace {

constexpr const char* requestsNote = "requests";
constexpr const char* grantsNote = "grants";
constexpr std::size_t mostTakenBack = 64;

struct NotedRequest {
    approvals::Question question;
    std::string id;
    std::int64_t created = 0;
    std::size_t times = 0;
    bool waits = false;
};

struct NotedGrants {
    struct Applied {
        approvals::Grant grant;
        std::optional<std::string> text; ///< Empty unless it is known to be in effect.
    };
    std::vector<Applied> applied;
    std::vector<approvals::Grant> once; ///< The database does not have these.
};

} // namespace

void Approvals::rememberRequests()
{
    for (auto& [id, attended] : m_runs) {
        std::vector<NotedRequest> noted;
        for (const auto& request : requests())
            if (request.sandbox == id)
                noted.push_back({request, request.id, request.created, request.times,
                                 request.awaitsAsker || !request.holds.empty()});
        const Run* run = m_registry.findById(id)->run();
        if (auto bytes = codec::encode(noted);
            run && !attended.isResuming && bytes != attended.notedRequests) {
            attended.notedRequests = std::move(bytes);
            run->notes().keep(requestsNote, noted);
        }
    }
}

void Approvals::rememberGrants()
{
    for (auto& [id, attended] : m_runs) {
        const SandboxPtr sandbox = m_registry.findById(id);
        if (!sandbox || !sandbox->run() || attended.isResuming)
            continue;
        NotedGrants noted;
        for (const auto& [grant, application] : attended.applications)
            noted.applied.push_back({application->grant, application->text});
        auto& takenBack = attended.takenBack;
        takenBack.erase(takenBack.begin(), takenBack.end() - static_cast<std::ptrdiff_t>(
                                                                 std::min(takenBack.size(), mostTakenBack)));
        for (const auto& grant : takenBack)
            noted.applied.push_back({grant});
        std::int64_t deadline = 0;
        for (const auto& grant : grantsFor(*sandbox)) {
            if (grant.scope == api::Scope::Once)
                noted.once.push_back(grant);
            if (grant.allow && grant.expires != 0)
                deadline = deadline == 0 ? grant.expires : std::min(deadline, grant.expires);
        }
        if (auto bytes = codec::encode(noted); bytes != attended.notedGrants) {
            attended.notedGrants = std::move(bytes);
            sandbox->run()->notes().keep(grantsNote, noted);
        }
        const std::int64_t before = attended.deadline.value_or(0);
        const bool isSooner = deadline != 0 && (before == 0 || deadline < before);
        if (!attended.awaitsRevocations && (isSooner || m_revoking == 0) &&
            std::exchange(attended.deadline, deadline) != deadline)
            sandbox->run()->runner().send(runner::SetDeadline{deadline});
    }
}

void Approvals::resumeGrants(const SandboxPtr& sandbox)
{
    Run& run = *sandbox->run();
    for (auto& noted :
         run.notes().recall<std::vector<NotedRequest>>(requestsNote).value_or(std::vector<NotedRequest>())) {
        if (std::ranges::count(grants(), noted.id, &approvals::Grant::id) > 0)
            continue;
        approvals::Request request{
            std::move(noted.question), noted.id, sandbox->id(), noted.created, {}, noted.times, noted.waits};
        // The note may have been quicker than the database.
        if (!database::hasEventOfRequest(m_services.store.reader, sandbox->id(), "request", noted.id)
                 .value_or(true))
            recordRequest(*sandbox, request, noted.created);
        m_queue.restore(std::move(request));
    }
    // A sandbox that is paused past its deadline goes on only after what has run out is taken back.
    const auto resumed = loop::whenReleased(run, [this, id = sandbox->id()] {
        if (const auto attended = m_runs.find(id); attended != m_runs.end())
            attended->second.awaitsRevocations = false;
        rememberGrants();
    });
    Attended& attended = m_runs.at(sandbox->id());
    const auto noted = run.notes().recall<NotedGrants>(grantsNote).value_or(NotedGrants());
    for (const auto& [grant, text] : noted.applied) {
        const bool stands = std::ranges::count(grants(), grant.id, &approvals::Grant::id) > 0;
        if (stands && text)
            attended.applications[grant.id] = std::make_shared<Application>(Application{text, {}, grant});
        if (const auto& revoke = kindOf(grant.kind).revoke; !stands && revoke) {
            attended.takenBack.push_back(grant);
            revoke(sandbox, grant, resumed);
        }
    }
    attended.isResuming = false;
    attended.awaitsRevocations = true;
    const auto standing = grantsFor(*sandbox);
    for (const auto& grant : noted.once)
        m_grants.add(grant);
    // Those that were not known to be in effect.
    for (const auto& grant : standing)
        if (grant.allow)
            applyUnasked(sandbox, grant);
    rememberGrants();
    queueChanged();
}

} // namespace paddock::supervisor
