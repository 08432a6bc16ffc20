#include "core/supervisor/runner/network.h"

#include "core/network/http/decision.h"

namespace paddock::runner {

Result<> Network::open(OpenGate order, gate::Descriptors descriptors,
                       std::function<void(const Error&)> failed,
                       std::function<void(sys::UniqueFd, std::uint16_t)> leadInside)
{
    m_extraRoots = std::move(order.extraRoots);
    gate::Observer observer = gateObserver();
    observer.failed = std::move(failed);
    gate::Options options{.routes = std::move(order.routes),
                          .forbiddenPorts = std::move(order.forbiddenPorts),
                          .hostPids = [this] { return m_parts.watcher.processes().hostPids(); },
                          .proxies = std::move(order.proxies),
                          .lookUp = std::bind_front(&KeeperLink::lookUp, &m_keeper),
                          .lookUpRecords = std::bind_front(&KeeperLink::lookUpRecords, &m_keeper),
                          .loopbackNames = std::move(order.loopbackNames),
                          .leadInside = std::move(leadInside),
                          .connect = std::bind_front(&KeeperLink::connect, &m_keeper)};
    m_gate = TRY(gate::Gate().open(std::move(descriptors),
                                   std::make_shared<policy::NetworkRules>(std::move(order.rules)),
                                   std::move(observer), std::move(options)));
    return {};
}

gate::Observer Network::gateObserver()
{
    return {.connect = [this](const gate::ConnectEvent& event) { onConnect(event); },
            .disconnect =
                [this](gate::DisconnectEvent event) {
                    m_closedSent += event.sent;
                    m_closedReceived += event.received;
                    m_parts.uplink.report(std::move(event));
                },
            .released =
                [this](gate::Hold hold) {
                    m_parts.loop.post([this, hold] {
                        if (const auto held = m_heldConnections.extract(hold))
                            m_parts.uplink.withdraw(held.mapped());
                    });
                },
            .notice =
                [this](const std::string& message) {
                    m_parts.loop.post([this, message] { m_parts.commands.tell(message); });
                }};
}

// An allowed connection involves no other thread.
void Network::onConnect(const gate::ConnectEvent& event)
{
    m_parts.awaitRoom();
    m_parts.uplink.report(event);
    if (event.verdict == policy::Verdict::Hold) {
        m_parts.loop.post([this, event, ancestry = m_parts.ancestryOf(event.pid)] {
            m_heldConnections[event.hold()] =
                m_parts.uplink.ask(HeldConnection{event}, ancestry,
                                   [this, hold = event.hold()](const Verdict& verdict, const Fds&) {
                                       m_gate->decide(hold, verdict.allow, verdict.rule);
                                   });
        });
    } else if (event.verdict == policy::Verdict::Deny && !event.quiet) {
        m_parts.loop.post([this, denial = api::Denial{api::RequestKind::Host, event.target, event.rule}] {
            m_parts.agentLog.noteDenial(denial);
        });
    }
}

void Network::onRequest(const http::RequestEvent& event)
{
    m_parts.uplink.report(event);
    if (event.verdict != http::RequestEvent::Verdict::Deny || event.asked || event.error)
        return;
    const http::Destination destination{policy::Host::parse(event.host).value(), event.port, event.tls};
    const std::string target =
        (event.method.empty() ? "" : event.method + " ") + destination.origin() + event.path;
    m_parts.loop.post([this, denial = api::Denial{api::RequestKind::Http, target, event.rule}] {
        m_parts.agentLog.noteDenial(denial);
    });
}

template <typename T>
void Network::askFromGate(T question, std::function<void(typename T::Answer, Fds)> onAnswer)
{
    m_parts.loop.post([this, question = std::move(question), onAnswer = std::move(onAnswer)] {
        m_parts.uplink.ask(question, {}, [this, onAnswer](typename T::Answer answer, Fds fds) {
            m_gate->tellInterceptor(
                [onAnswer, answer = std::move(answer), held = std::make_shared<Fds>(std::move(fds))] {
                    onAnswer(answer, std::move(*held));
                });
        });
    });
}

http::Observer Network::httpObserver()
{
    http::Observer observer;
    observer.pace = [this] { m_parts.awaitRoom(); };
    observer.request = [this](const http::RequestEvent& event) { onRequest(event); };
    observer.secretUsed = [this](const std::string& name, const std::string& host) {
        m_parts.uplink.report(SecretUsed{name, host});
    };
    observer.tokensUsed = [this](std::uint64_t tokens, bool isShort) {
        m_parts.uplink.report(TokensUsed{tokens, isShort});
    };
    observer.ask = [this](const http::Question& request, const http::Observer::Answer& answer) {
        m_parts.loop.post([this, request, answer, ancestry = m_parts.ancestryOf(request.pid)] {
            const auto onAnswer = [this, answer, connection = request.connection](const Verdict& verdict,
                                                                                  const Fds&) {
                m_heldRequests.erase(connection);
                m_gate->tellInterceptor([answer, verdict] { answer(verdict.allow, verdict.rule); });
            };
            m_heldRequests[request.connection] = m_parts.uplink.ask(HeldRequest{request}, ancestry, onAnswer);
        });
    };
    observer.withdraw = [this](std::uint64_t connection) {
        m_parts.loop.post([this, connection] {
            if (const auto held = m_heldRequests.extract(connection))
                m_parts.uplink.withdraw(held.mapped());
        });
    };
    observer.reach = [this](const std::string& sandbox, std::uint16_t port,
                            const gate::Handover::OnServer& done) {
        askFromGate(NeedService{sandbox, port}, [done](const Result<>& reached, Fds fds) {
            done(reached ? Result<sys::UniqueFd>(std::move(fds.at(0))) : fail(reached.error()));
        });
    };
    observer.certify = [this](const policy::Host& host, std::function<void(Result<std::string>)> done) {
        auto& waiting = m_awaitingLeaf[host.text()];
        waiting.push_back(std::move(done));
        if (waiting.size() > 1)
            return;
        askFromGate(NeedLeaf{host}, [this, name = host.text()](const Result<std::string>& pem, const Fds&) {
            const auto waiters = m_awaitingLeaf.extract(name);
            for (const auto& waiter : waiters.mapped())
                waiter(pem);
        });
    };
    observer.findRoots = std::bind_front(&KeeperLink::findRoots, &m_keeper);
    return observer;
}

void Network::setPaused(bool paused)
{
    m_paused = paused;
    m_gate->setPaused(paused);
}

void Network::setPlan(http::Plan plan)
{
    const bool isFirst = !m_interceptor;
    if (isFirst)
        m_interceptor = std::make_shared<http::Interceptor>(m_extraRoots, httpObserver());
    m_gate->tellInterceptor(
        [interceptor = m_interceptor, shared = std::make_shared<const http::Plan>(std::move(plan))] {
            interceptor->setPlan(shared);
        });
    if (isFirst)
        m_gate->setInterceptor(m_interceptor);
}

void Network::setLeaf(SetLeaf leaf)
{
    if (m_interceptor)
        m_gate->tellInterceptor([interceptor = m_interceptor, leaf = std::move(leaf)] {
            interceptor->setLeaf(leaf.host, leaf.pem);
        });
}

void Network::measure(Measure::Reply reply, std::function<void(const Measure::Reply&)> done)
{
    const auto conclude = [this, done = std::move(done)](Measure::Reply counted) {
        counted.sent = m_mostSent = std::max({m_mostSent, counted.sent, m_closedSent.load()});
        counted.received = m_mostReceived =
            std::max({m_mostReceived, counted.received, m_closedReceived.load()});
        done(counted);
    };
    if (m_paused)
        return conclude(std::move(reply));
    // The gate destroys the function once it has counted, or has closed.
    const std::shared_ptr<Measure::Reply> count(
        new Measure::Reply(std::move(reply)), [this, conclude](Measure::Reply* counted) {
            m_parts.loop.post(
                [conclude, owned = std::shared_ptr<Measure::Reply>(counted)] { conclude(*owned); });
        });
    // Connections close on the gate's thread, so there none is counted as both open and closed.
    m_gate->measure([this, count](gate::Traffic open) {
        if (count->open.empty())
            std::tie(count->sent, count->received) = std::pair(m_closedSent.load(), m_closedReceived.load());
        count->open.push_back(open);
        count->sent += open.sent;
        count->received += open.received;
    });
}

} // namespace paddock::runner
