#include "core/network/gate/gate.h"

#include "core/base/sys/exceptions.h"
#include "core/network/gate/acceptor.h"
#include "core/network/gate/descriptor_budget.h"
#include "core/network/gate/dialer.h"

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <csignal>
#include <sys/resource.h>
#include <thread>

namespace paddock::gate {

struct SandboxGate::Thread {
    asio::io_context io{1};
    std::optional<Acceptor> acceptor;
    std::thread thread;
    std::atomic<bool> paused = false;
    std::function<void(const Error&)> failed;

    void run()
    {
        // splice has no MSG_NOSIGNAL. Other signals are the main thread's business.
        sigset_t all;
        ::sigfillset(&all);
        ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
        ::pthread_setname_np(::pthread_self(), "gate");
        const asio::executor_work_guard idle(io.get_executor());
        const auto ran = sys::catching([this] { io.run(); });
        if (ran)
            return;
        ignore(sys::catching([this] { acceptor->closeAll(); }));
        if (failed)
            failed(ran.error());
    }
};

SandboxGate::SandboxGate(std::unique_ptr<Thread> thread) : m_thread(std::move(thread)) {}

SandboxGate::~SandboxGate()
{
    close();
}

void SandboxGate::close()
{
    if (!m_thread->thread.joinable())
        return;
    asio::post(m_thread->io, [thread = m_thread.get()] {
        thread->acceptor->closeAll();
        thread->io.stop();
    });
    setPaused(false);
    m_thread->thread.join();
}

void SandboxGate::setRules(Rules rules)
{
    asio::post(m_thread->io,
               [thread = m_thread.get(), rules = std::move(rules)] { thread->acceptor->setRules(rules); });
}

void SandboxGate::setInterceptor(std::shared_ptr<Interceptor> interceptor)
{
    tellInterceptor([thread = m_thread.get(), interceptor = std::move(interceptor)] {
        thread->acceptor->setInterceptor(interceptor);
    });
}

void SandboxGate::tellInterceptor(std::function<void()> task)
{
    asio::post(m_thread->io, [thread = m_thread.get(), task = std::move(task)] {
        task();
        thread->acceptor->reviewAll();
    });
}

void SandboxGate::decide(Hold hold, bool allow, std::string rule)
{
    asio::post(m_thread->io, [thread = m_thread.get(), hold, allow, rule = std::move(rule)] {
        thread->acceptor->decide(hold, allow, rule);
    });
}

void SandboxGate::measure(std::function<void(Traffic)> report)
{
    asio::post(m_thread->io,
               [thread = m_thread.get(), report = std::move(report)] { thread->acceptor->measure(report); });
}

void SandboxGate::setPaused(bool paused)
{
    m_thread->paused = paused;
    if (paused)
        asio::post(m_thread->io, [thread = m_thread.get()] { thread->paused.wait(true); });
    else
        m_thread->paused.notify_all();
}

void SandboxGate::setProxies(policy::Proxies proxies)
{
    asio::post(m_thread->io, [thread = m_thread.get(), proxies = std::move(proxies)] {
        thread->acceptor->setProxies(proxies);
    });
}

void SandboxGate::setForbiddenPorts(std::vector<std::uint16_t> ports)
{
    asio::post(m_thread->io, [thread = m_thread.get(), ports = std::move(ports)] {
        thread->acceptor->setForbiddenPorts(ports);
    });
}

void SandboxGate::openHostPort(HostPort hostPort)
{
    asio::post(m_thread->io, [thread = m_thread.get(), hostPort = std::move(hostPort)]() mutable {
        thread->acceptor->openHostPort(std::move(hostPort));
    });
}

void SandboxGate::closeHostPort(std::uint16_t port)
{
    asio::post(m_thread->io, [thread = m_thread.get(), port] { thread->acceptor->closeHostPort(port); });
}

void SandboxGate::relayInbound(InboundConnection inbound)
{
    asio::post(m_thread->io, [thread = m_thread.get(), inbound = std::move(inbound)]() mutable {
        thread->acceptor->inboundConnections().carry(std::move(inbound));
    });
}

void SandboxGate::closeInboundConnections(std::uint16_t hostPort)
{
    asio::post(m_thread->io, [thread = m_thread.get(), hostPort] {
        thread->acceptor->inboundConnections().close(hostPort);
    });
}

void SandboxGate::findListeners(std::function<void(std::vector<Listening>)> done)
{
    asio::post(m_thread->io, [thread = m_thread.get(), done = std::move(done)] {
        done(thread->acceptor->findListeners());
    });
}

Gate::Gate()
{
    // A connection has two descriptors, and three while it dials. The last quarter is for everything else.
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    m_budget = std::make_shared<DescriptorBudget>(limit.rlim_cur / 4);
}

Result<std::unique_ptr<SandboxGate>> Gate::open(Descriptors descriptors, Rules rules, Observer observer,
                                                Options options)
{
    if (!rules || !descriptors.gate || !descriptors.resolverUdp || !descriptors.resolverTcp ||
        !descriptors.socketDiag || !descriptors.proc)
        return fail(Error::Code::Invalid, "the gate needs rules and all five of the sandbox's descriptors");
    for (auto& route : options.routes) {
        const auto host = policy::Host::parse(route.host);
        if (!host || host->address())
            return fail(Error::Code::Invalid, "a fixed route of the gate needs a host name");
        route.host = host->text();
    }
    tuneForRelay(descriptors.gate.get());

    try {
        auto thread = std::make_unique<SandboxGate::Thread>();
        thread->failed = observer.failed;
        Dialer::connectWith(thread->io, options.connect);
        thread->acceptor.emplace(thread->io, std::move(descriptors), std::move(rules), std::move(observer),
                                 std::move(options), m_budget);
        thread->thread = std::thread(&SandboxGate::Thread::run, thread.get());
        return std::unique_ptr<SandboxGate>(new SandboxGate(std::move(thread)));
    } catch (const std::runtime_error& error) {
        return fail(Error::Code::System, std::string("starting the gate: ") + error.what());
    }
}

} // namespace paddock::gate
