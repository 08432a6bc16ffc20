#pragma once

#include "core/approvals/grants.h"
#include "core/supervisor/registry.h"

#include <QTimer>

namespace paddock::supervisor {

/// Where held connections meet the user's answers. An answer takes effect only once it is on disk, and no
/// answer means no.
class Desk : public QObject {
    Q_OBJECT

public:
    Desk(Services& services, Registry& registry);
    /// Reads the grants that outlast a daemon.
    Result<> load();

    const std::vector<approvals::Request>& requests() const { return m_queue.requests(); }
    const std::vector<approvals::Grant>& grants() const { return m_grants.all(); }
    /// The rules of a sandbox's run, with the grants that apply.
    policy::NetworkRules rulesFor(const Sandbox& sandbox) const;

    /// Takes the requests of a sandbox's new run, until that ends.
    void attend(const SandboxPtr& sandbox);

    void answer(const std::string& id, bool allow, const std::string& scope,
                const loop::Done<approvals::Request>& done);
    void revoke(const std::string& id, const loop::Done<>& done);

signals:
    void requestsChanged();
    void grantsChanged();

private:
    void onHeld(Sandbox& sandbox, const gate::ConnectEvent& event, const std::vector<std::string>& ancestry);
    void apply(const approvals::Grant& decision, bool asGrant);
    void decide(const approvals::Request& request, bool allow, const std::string& rule);
    void dropGrants(const std::function<bool(const approvals::Grant&)>& matches);
    void applyGrants();
    void expire();
    void queueChanged();

    Services& m_services;
    Registry& m_registry;
    approvals::Queue m_queue;
    approvals::Grants m_grants;
    QTimer m_clock;
};

} // namespace paddock::supervisor
