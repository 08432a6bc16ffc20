#include "core/supervisor/runner/runner.h"

namespace paddock::runner {

/// Carries out one order.
class Obeying {
public:
    Obeying(Runner& runner, const Call& call, Fds fds) : m_runner(runner), m_call(call), m_fds(std::move(fds))
    {}

    // ---- The run

    void operator()(const Start& /*order*/) const { refuse(); }
    /// The uplink takes these two itself.
    void operator()(const Acknowledge& /*order*/) const { refuse(); }
    void operator()(const Answer& /*order*/) const { refuse(); }

    void operator()(const Stop& order) const { m_runner.stop(order.reason, order.message); }
    void operator()(const Abort& order) const { m_runner.abort(order.cause); }

    void operator()(const Suspend& order) const
    {
        m_runner.m_suspended = order.suspended;
        m_runner.applyPause();
        m_runner.m_holds.set({Holds::Reason::Suspension, 0}, order.suspended, finisher());
    }

    void operator()(const Freeze& order) const
    {
        m_runner.m_holds.set({Holds::Reason::Files, order.hold}, true, finisher());
    }
    void operator()(const Thaw& order) const
    {
        m_runner.m_holds.set({Holds::Reason::Files, order.hold}, false);
    }

    void operator()(const SetDeadline& order) const
    {
        m_runner.m_deadline = order.time;
        m_runner.m_deadlineTimer.stop();
        if (!std::exchange(m_runner.m_overdue, false))
            return;
        m_runner.applyPause();
        m_runner.m_holds.releaseAll(Holds::Reason::Deadline);
    }

    void operator()(const SetLimits& order) const
    {
        const auto set = m_runner.m_monitor->setLimits(order.limits);
        if (set)
            m_runner.restrict(order.limits);
        m_call.finish(set);
    }

    void operator()(const Measure& /*order*/) const
    {
        m_runner.m_network->measure(
            {.usage = m_runner.m_monitor->usage()},
            [call = m_call](const Measure::Reply& reply) { call.reply<Measure::Reply>(reply); });
    }

    void operator()(const IsDormant& /*order*/) const { m_call.reply<bool>(m_runner.m_monitor->isDormant()); }

    void operator()(const ListProcesses& /*order*/) const
    {
        ListProcesses::Reply list;
        for (const auto& process : limits::listProcesses(proc())) {
            if (process.state == 'Z')
                continue;
            const auto memory = limits::memoryOf(proc(), process, false);
            list.push_back({process.pid, process.parent, process.started,
                            std::chrono::floor<std::chrono::milliseconds>(process.ownCpuTime),
                            memory.own + memory.shared});
        }
        m_call.reply<ListProcesses::Reply>(list);
    }

    void operator()(const SignalProcess& order) const
    {
        if (limits::signalProcess(proc(), {.pid = order.pid, .started = order.started}, order.number))
            m_call.finish({});
        else
            m_call.finish(fail(Error::Code::NotFound, "there is no such process"));
    }

    void operator()(const MakeAttempt& order) const
    {
        const auto held = confinement::heldDescriptors();
        if (!held)
            return m_call.finish(fail(held.error()));
        m_call.reply<MakeAttempt::Reply>(confinement::make(order.attempt, *held));
    }

    // ---- Commands

    void operator()(Spawn& order) const
    {
        if (m_runner.m_ending)
            return refuse();
        m_runner.m_commands.spawn(std::move(order), m_call);
        m_runner.m_commandRules->setMasks(m_runner.m_commands.masks());
    }

    void operator()(Write& order) const
    {
        withCommand(order, [&](Command& command) {
            command.write(std::move(order.bytes), finisher(), order.asKeys);
        });
    }

    void operator()(const Resize& order) const
    {
        withCommand(order, [&](Command& command) { command.resize(order.size); });
    }
    void operator()(const SetColors& order) const
    {
        withCommand(order, [&](Command& command) { command.setColors(order.colors); });
    }
    void operator()(const CloseStream& order) const
    {
        withCommand(order, [&](Command& command) { command.close(order.stream); });
    }
    void operator()(const SignalCommand& order) const
    {
        withCommand(order, [&](Command& command) { command.signal(order.number); });
    }
    void operator()(const PauseOutput& order) const
    {
        withCommand(order, [&](Command& command) { command.setPaused(order.paused); });
    }

    void operator()(const Repaint& order) const
    {
        withCommand(order, [&](const Command& command) {
            m_call.reply<session::Screen>(command.screen().value_or(session::Screen{}));
        });
    }

    void operator()(const Glance& order) const
    {
        withCommand(
            order, [&](const Command& command) { m_call.reply<Glance::Reply>(command.glance(order.ready)); });
    }
    void operator()(const Draw& order) const
    {
        withCommand(order, [&](Command& command) { command.draw(order.bytes); });
    }

    void operator()(const SetCommandRules& order) const { m_runner.m_commandRules->set(order.rules); }

    // ---- The agent

    void operator()(const NoteDenial& order) const { m_runner.m_agentLog.noteDenial(order.denial); }
    void operator()(const TellAgent& order) const { m_runner.m_agentLog.add(order.line); }
    void operator()(SetHookFields& order) const { m_runner.m_ask->setHookFields(std::move(order)); }

    // ---- The network

    void operator()(OpenGate& order) const
    {
        using Fd = wire::Started::Fd;
        gate::Descriptors descriptors{m_runner.take(Fd::Gate), m_runner.take(Fd::ResolverUdp),
                                      m_runner.take(Fd::ResolverTcp), m_runner.take(Fd::SocketDiag),
                                      sys::duplicate(proc()).value()};
        const auto opened = m_runner.m_network->open(
            std::move(order), std::move(descriptors), std::bind_front(&Runner::postFailure, &m_runner),
            std::bind_front(&Ports::leadInside, m_runner.m_ports.get()));
        if (!opened)
            return m_runner.abort(opened.error());
        m_runner.m_hasGate = true;
        // Only now does the runner have all its threads.
        m_runner.restrict(m_runner.m_handed.limits);
    }

    void operator()(SetRules& order) const
    {
        gate().setRules(std::make_shared<policy::NetworkRules>(std::move(order.rules)));
    }
    void operator()(SetProxies& order) const { gate().setProxies(std::move(order.proxies)); }
    void operator()(SetForbiddenPorts& order) const { gate().setForbiddenPorts(std::move(order.ports)); }
    void operator()(SetHttpPlan& order) const { m_runner.m_network->setPlan(std::move(order.plan)); }
    void operator()(SetLeaf& order) const { m_runner.m_network->setLeaf(std::move(order)); }

    void operator()(const ListListeners& /*order*/) const
    {
        gate().findListeners([&loop = m_runner.m_loop, call = m_call](const ListListeners::Reply& found) {
            loop.post([call, found] { call.reply<ListListeners::Reply>(found); });
        });
    }

    void operator()(const ConnectInside& order) const
    {
        m_runner.m_ports->connectInside(order.port, [call = m_call](Result<sys::UniqueFd> socket) {
            if (!socket)
                return call.finish(fail(socket.error()));
            Fds fds;
            fds.push_back(std::move(*socket));
            call.reply<Done>({}, std::move(fds));
        });
    }

    void operator()(const OpenHostPort& order) const { m_runner.m_ports->openHostPort(order, m_call); }
    void operator()(const CloseHostPort& order) const { m_runner.m_ports->closeHostPort(order.port); }
    void operator()(const OpenForward& order) { m_runner.m_ports->openForward(order, std::move(m_fds)); }

    void operator()(const CloseForward& order) const { m_runner.m_ports->closeForward(order); }

    void refuse() const
    {
        const auto& ending = m_runner.m_ending;
        m_call.finish(fail(ending && ending->failure ? *ending->failure
                                                     : Error(Error::Code::State, "the sandbox has stopped")));
    }

private:
    int proc() const { return m_runner.peek(wire::Started::Proc); }
    gate::SandboxGate& gate() const { return m_runner.m_network->gate(); }
    std::function<void(const Result<>&)> finisher() const { return std::bind_front(&Call::finish, m_call); }

    void withCommand(const auto& order, const auto& act) const
    {
        if (Command* command = m_runner.m_commands.find(order.command))
            act(*command);
        else
            m_call.finish(fail(Error::Code::State, "the command has ended"));
    }

    Runner& m_runner;
    Call m_call;
    Fds m_fds;
};

void Runner::obey(Order& order, const Call& call, Fds fds)
{
    Obeying obeying(*this, call, std::move(fds));
    const bool needsNoGate = std::holds_alternative<OpenGate>(order.verb) ||
                             std::holds_alternative<Stop>(order.verb) ||
                             std::holds_alternative<Abort>(order.verb);
    if (m_finished || !(m_hasGate || needsNoGate))
        obeying.refuse();
    else
        std::visit(obeying, order.verb);
}

} // namespace paddock::runner
