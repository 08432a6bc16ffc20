#include "core/features/sandboxes/methods.h"

#include "core/api/types/state.h"
#include "core/features/common/per_peer.h"
#include "core/features/common/request_values.h"
#include "core/features/common/values.h"

#include <set>

namespace paddock::features {
namespace {

/// Tells one client what changed. Changes are gathered, so a client that is behind gets only the latest.
class StateFeed : public QObject {
public:
    StateFeed(rpc::Peer& peer, Context& context) : QObject(&peer), m_peer(peer), m_context(context)
    {
        using supervisor::Registry;

        m_timer.setSingleShot(true);
        connect(&m_timer, &QTimer::timeout, this, &StateFeed::send);
        connect(&peer, &rpc::Peer::drained, this, &StateFeed::send);
        connect(&context.registry, &Registry::projectsChanged, this, [this] { mark(m_projects); });
        connect(&context.approvals, &supervisor::Approvals::requestsChanged, this,
                [this] { mark(m_requests); });
        connect(&context.approvals, &supervisor::Approvals::grantsChanged, this, [this] { mark(m_grants); });
        connect(&context.registry, &Registry::changed, this, [this](const supervisor::Sandbox& sandbox) {
            m_changed.insert(sandbox.id());
            schedule();
        });
        connect(&context.registry, &Registry::renamed, this, [this](const std::string& oldName) {
            m_removed[oldName] = false;
            mark(m_requests);
            mark(m_grants);
        });
        connect(&context.registry, &Registry::removed, this, [this](const supervisor::Sandbox& sandbox) {
            m_changed.erase(sandbox.id());
            m_removed[sandbox.name()] = sandbox.stored().setAside != 0;
            schedule();
        });
    }

private:
    void mark(bool& stale)
    {
        stale = true;
        schedule();
    }

    void schedule()
    {
        if (!m_timer.isActive())
            m_timer.start(0);
    }

    void send()
    {
        if (m_peer.isCongested())
            return;
        for (const auto& [name, recoverable] : std::exchange(m_removed, {}))
            m_peer.notify(api::StateRemoved{name, recoverable});
        if (std::exchange(m_projects, false))
            m_peer.notify(api::StateProjects{projectsOf(m_context)});
        const auto changed = std::exchange(m_changed, {});
        for (const auto& sandbox : m_context.registry.sandboxes())
            if (changed.contains(sandbox->id()))
                m_peer.notify(api::StateSandbox{sandboxOf(*sandbox)});
        if (std::exchange(m_requests, false))
            m_peer.notify(api::StateRequests{requestsOf(m_context)});
        if (std::exchange(m_grants, false))
            m_peer.notify(api::StateGrants{grantsOf(m_context)});
    }

    rpc::Peer& m_peer;
    Context& m_context;
    QTimer m_timer;
    std::set<std::string> m_changed;
    std::map<std::string, bool> m_removed; ///< Whether it can be recovered, by name.
    bool m_projects = false;
    bool m_requests = false;
    bool m_grants = false;
};

} // namespace

void addStateMethods(rpc::Router& router, Context& context)
{
    router.add<api::StateSubscribe>([&context, feeds = std::make_shared<PerPeer<StateFeed>>()](
                                        const rpc::CallOf<api::StateSubscribe>& call) -> Result<> {
        feeds->replace(*call.peer(), new StateFeed(*call.peer(), context));
        call.reply({projectsOf(context), sandboxesOf(context), requestsOf(context), grantsOf(context)});
        return {};
    });
}

} // namespace paddock::features
