#pragma once

#include "core/features/interception/token_budget.h"
#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/per_run.h"

#include <QPointer>
#include <set>

/// Joins each run to its runner's HTTP interceptor: gives it the rules, secrets and certificates, and takes
/// its questions.
namespace paddock::interception {

/// One for the daemon, on the main loop. A run with no HTTP rule and no secret gets nothing from it.
class Interception : public QObject {
public:
    Interception(supervisor::Services& services, supervisor::Registry& registry,
                 supervisor::Approvals& approvals);

    /// Call it when a run's secrets have changed. That counts from its next request on.
    void publish(const supervisor::Sandbox& sandbox);

private:
    struct InRun {
        std::string plan;             ///< As the runner has it, encoded.
        std::set<std::string> leaves; ///< The hosts that have been given one ahead.
        std::string spentAnswer;      ///< The latest yes for once.
        QPointer<TokenBudget> budget;
        std::optional<std::uint64_t> tokens; ///< As in the plan.
        /// Each connection to a mock's service that is being made has a copy.
        std::shared_ptr<void> dialling = std::make_shared<bool>();
    };
    template <typename T>
    using Asking = supervisor::RunQuestions::Asking<T>;
    using Pending = supervisor::RunQuestions::Pending;

    void onRunBegan(const supervisor::SandboxPtr& sandbox);
    void onChanged(const supervisor::Sandbox& sandbox);
    http::Plan planOf(const supervisor::Sandbox& sandbox) const;
    void certifyAhead(supervisor::Run& run, InRun& state, const http::Plan& plan);
    Pending answer(const supervisor::SandboxPtr& sandbox, const runner::HeldRequest& held,
                   const Asking<runner::HeldRequest>& asking);
    Pending answer(const supervisor::SandboxPtr& sandbox, const runner::NeedLeaf& need,
                   const Asking<runner::NeedLeaf>& asking);
    Pending answer(const supervisor::SandboxPtr& sandbox, const runner::NeedService& need,
                   const Asking<runner::NeedService>& asking);
    template <typename T>
    void serve(const supervisor::SandboxPtr& sandbox);

    supervisor::Services& m_services;
    supervisor::Registry& m_registry;
    supervisor::Approvals& m_approvals;
    supervisor::PerRun<InRun> m_runs;
    loop::Strand m_certifying; ///< So that a runner which asks without end takes one thread.
};

} // namespace paddock::interception
