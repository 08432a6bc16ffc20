#pragma once

#include "core/supervisor/runner/keeper_link.h"
#include "core/supervisor/runner/parts.h"

namespace paddock::runner {

/// The gate and the HTTP interceptor, with their events and questions.
class Network {
public:
    Network(Parts parts, KeeperLink& keeper) : m_parts(parts), m_keeper(keeper) {}
    /// Both callbacks are called on the gate's thread.
    Result<> open(OpenGate order, gate::Descriptors descriptors, std::function<void(const Error&)> failed,
                  std::function<void(sys::UniqueFd, std::uint16_t)> leadInside);

    /// Once it is open.
    gate::SandboxGate& gate() const { return *m_gate; }
    void setPaused(bool paused);
    void setPlan(http::Plan plan);
    void setLeaf(SetLeaf leaf);
    /// Fills in the traffic, and calls `done` on the main loop.
    void measure(Measure::Reply reply, std::function<void(const Measure::Reply&)> done);

private:
    // On the gate's thread.
    void onConnect(const gate::ConnectEvent& event);
    void onRequest(const http::RequestEvent& event);

    gate::Observer gateObserver();
    http::Observer httpObserver();
    /// From the gate's thread. `onAnswer` runs there too.
    template <typename T>
    void askFromGate(T question, std::function<void(typename T::Answer, Fds)> onAnswer);

    Parts m_parts;
    KeeperLink& m_keeper;
    std::string m_extraRoots;
    std::unique_ptr<gate::SandboxGate> m_gate;
    std::shared_ptr<http::Interceptor> m_interceptor;
    std::map<gate::Hold, std::uint64_t> m_heldConnections;
    std::map<std::uint64_t, std::uint64_t> m_heldRequests; ///< By connection.
    /// Those who wait for a host's leaf, on the gate's thread.
    std::map<std::string, std::vector<std::function<void(Result<std::string>)>>> m_awaitingLeaf;
    std::atomic<std::uint64_t> m_closedSent = 0;
    std::atomic<std::uint64_t> m_closedReceived = 0;
    /// The most that it is known to have carried. A paused gate cannot be asked.
    std::uint64_t m_mostSent = 0;
    std::uint64_t m_mostReceived = 0;
    bool m_paused = false;
};

} // namespace paddock::runner
