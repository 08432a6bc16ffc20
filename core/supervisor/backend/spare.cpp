#include "core/supervisor/backend/spare.h"

#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"
#include "core/files/tree/stamp.h"

#include <algorithm>
#include <array>
#include <poll.h>
#include <sys/eventfd.h>

namespace paddock::backend {
namespace {

/// A short command is over by then, and does not share the cores with three programs that load.
constexpr std::chrono::milliseconds spareDelay{10};
/// Starts that are rarer gain nothing that anybody would notice.
constexpr std::chrono::minutes spareLife{1};

/// Of all that decides which programs a start gets.
std::string stampOfPrograms()
{
    const std::string folder = sys::parentPath(sys::readLinkAt(AT_FDCWD, "/proc/self/exe").value_or("/"));
    std::string stamps;
    for (const std::string& path :
         {folder + "/paddock-helper", folder + "/paddock-keeper", folder + "/paddock-runner",
          std::string(wire::installedHelper), std::string(wire::serviceSocket)})
        stamps += tree::stampOfPath(path);
    return stamps;
}

sys::UniqueFd watchMounts()
{
    return sys::openAt(AT_FDCWD, "/proc/self/mountinfo", O_RDONLY).value_or(sys::UniqueFd());
}

} // namespace

/// The runner has a copy of the mounts. After a change it would miss a new one, and keep an old one busy.
struct Spare::Ready {
    using Signs = std::array<pollfd, 4>;

    std::string programs = stampOfPrograms();
    /// A poll takes the news away, so waiting and judging each have their own.
    sys::UniqueFd mountsToWaitOn = watchMounts();
    sys::UniqueFd mounts = watchMounts();
    Namespaces::Processes processes;

    /// None of the three says anything unless it fails.
    Signs signsOfDecay(const sys::UniqueFd& watch) const
    {
        return {{{watch.get(), POLLPRI, 0},
                 {processes.helper.channel.fd(), POLLIN, 0},
                 {processes.runner.keeper->pidFd(), POLLIN, 0},
                 {processes.runner.runner.get(), POLLIN, 0}}};
    }

    bool isFresh() const
    {
        auto signs = signsOfDecay(mounts);
        return mounts && ::poll(signs.data(), signs.size(), 0) == 0 && programs == stampOfPrograms();
    }
};

Spare::Spare(Start start)
    : m_start(std::move(start)), m_wake(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      m_thread(&Spare::serve, this)
{}

Spare::~Spare()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_stopping = true;
    }
    ::eventfd_write(m_wake.get(), 1);
    m_thread.join();
}

std::optional<Namespaces::Processes> Spare::take()
{
    const std::scoped_lock lock(m_mutex);
    const auto ready = std::move(m_ready);
    m_due.reset();
    ::eventfd_write(m_wake.get(), 1);
    if (!ready || !ready->isFresh())
        return std::nullopt;
    return std::move(ready->processes);
}

void Spare::replenish()
{
    const std::scoped_lock lock(m_mutex);
    if (!m_ready)
        m_due = Clock::now() + spareDelay;
    ::eventfd_write(m_wake.get(), 1);
}

// With the lock, so that a start that comes meanwhile waits for this one, and does not begin another.
void Spare::tend()
{
    const bool isDue = m_due && *m_due <= Clock::now();
    if (!isDue && (!m_ready || m_ready->isFresh()))
        return;
    m_due.reset();
    if (m_ready)
        return m_ready.reset();
    auto ready = std::make_unique<Ready>();
    // The next start then fails in the same way, and says why.
    auto started = m_start();
    if (!started)
        return;
    ready->processes = std::move(*started);
    m_ready = std::move(ready);
    m_due = Clock::now() + spareLife;
}

void Spare::serve()
{
    using std::chrono::milliseconds;
    ::pthread_setname_np(::pthread_self(), "spare");
    std::unique_lock lock(m_mutex);
    while (m_wake && !m_stopping) {
        ignore(sys::catching([this] { tend(); }));
        std::array<pollfd, 1 + std::tuple_size_v<Ready::Signs>> watched{{{m_wake.get(), POLLIN, 0}}};
        if (m_ready)
            std::ranges::copy(m_ready->signsOfDecay(m_ready->mountsToWaitOn), watched.begin() + 1);
        const nfds_t count = m_ready ? watched.size() : 1;
        const milliseconds wait =
            m_due ? std::max(std::chrono::ceil<milliseconds>(*m_due - Clock::now()), milliseconds(0))
                  : milliseconds(-1);
        lock.unlock();
        ::poll(watched.data(), count, static_cast<int>(wait.count()));
        eventfd_t wakes = 0;
        ::eventfd_read(m_wake.get(), &wakes);
        lock.lock();
    }
}

} // namespace paddock::backend
