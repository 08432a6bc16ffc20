#pragma once

#include "core/supervisor/approvals/approvals.h"

namespace paddock::ask {

class Exchange;

/// Gives each run its paddock-ask, and answers it. Any kind of request that the approvals can describe can be
/// asked for.
class Service : public QObject {
    Q_OBJECT

public:
    Service(supervisor::Services& services, supervisor::Registry& registry, supervisor::Approvals& approvals);

signals:
    /// `paddock-ask report WORD`, with the first 64 KB of its input. Both are hostile.
    void reported(const paddock::supervisor::SandboxPtr& sandbox, const std::string& word,
                  const std::string& bytes);

private:
    Result<> open(const supervisor::SandboxPtr& sandbox);
    void serve(const supervisor::SandboxPtr& sandbox, Exchange& exchange);
    void takeReport(const supervisor::SandboxPtr& sandbox, Exchange& exchange);
    void takeAgentRequest(const supervisor::SandboxPtr& sandbox, Exchange& exchange);

    supervisor::Approvals& m_approvals;
};

} // namespace paddock::ask
