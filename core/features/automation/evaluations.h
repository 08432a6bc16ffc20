#pragma once

#include "core/features/automation/scenario_run.h"

namespace paddock::blueprints {
class Builder;
}

namespace paddock::evaluation {

/// Runs scenarios, and stores each run's result as it changes. It lives on the main loop.
class Evaluations : public QObject {
    Q_OBJECT

public:
    Evaluations(supervisor::Services& services, blueprints::Builder& builder,
                supervisor::Lifecycle& lifecycle);
    ~Evaluations() override;

    struct Plan {
        Scenario scenario; ///< With each agent named.
        sys::Caller caller;
        supervisor::SandboxRequest request; ///< Of one run.
    };
    /// For a worker. What no run could get past is refused here.
    static Result<Plan> plan(const supervisor::Services& services, Scenario scenario, sys::Caller caller);
    /// Queues every run, and returns the evaluation's id.
    std::string start(const Plan& plan);
    bool isUnderWay(const std::string& id) const { return m_underWay.contains(id); }
    void cancel(const std::string& id);

signals:
    void changed(const paddock::api::EvalRun& result);

private:
    struct Evaluation;

    void startRun(const Evaluation& evaluation, ScenarioRun& run);
    void advance(const std::string& id);

    supervisor::Services& m_services;
    blueprints::Builder& m_builder;
    supervisor::Lifecycle& m_lifecycle;
    std::map<std::string, std::unique_ptr<Evaluation>> m_underWay;
};

} // namespace paddock::evaluation
