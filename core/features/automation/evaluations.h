#pragma once

#include "core/features/automation/attempt.h"

namespace paddock::evaluation {

/// Runs scenarios, and stores each run's result as it changes. It lives on the main loop.
class Evaluations : public QObject {
    Q_OBJECT

public:
    Evaluations(supervisor::Services& services, supervisor::Registry& registry,
                supervisor::Lifecycle& lifecycle);
    ~Evaluations() override;

    /// Queues every run, and returns the evaluation's id. What no run could get past is refused here.
    Result<std::string> start(Scenario scenario, sys::Caller caller);
    bool isUnderWay(const std::string& id) const { return m_underWay.contains(id); }
    void cancel(const std::string& id);

signals:
    void changed(const paddock::api::EvalRun& result);

private:
    struct Evaluation;

    Result<supervisor::Spec> specFor(const Scenario& scenario, const sys::Caller& caller,
                                     const std::string& agent) const;
    Result<supervisor::Spec> specOfAttempt(const Evaluation& evaluation, const Attempt& attempt) const;
    void advance(const std::string& id);

    supervisor::Services& m_services;
    supervisor::Registry& m_registry;
    supervisor::Lifecycle& m_lifecycle;
    std::map<std::string, std::unique_ptr<Evaluation>> m_underWay;
};

} // namespace paddock::evaluation
