#include "core/supervisor/runner/loop.h"

#include "core/base/sys/exceptions.h"

#include <algorithm>
#include <poll.h>
#include <sys/eventfd.h>

namespace paddock::runner {

Loop::Loop(std::function<void(const Error&)> onFailure)
    : m_onFailure(std::move(onFailure)),
      m_wake(sys::ownFd(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "making the runner's loop").value())
{}

std::shared_ptr<Loop::Entry> Loop::add(Entry entry)
{
    auto added = std::make_shared<Entry>(std::move(entry));
    m_entries.push_back(added);
    return added;
}

void Loop::post(Task task)
{
    const std::scoped_lock lock(m_mutex);
    if (m_posted.empty())
        ::eventfd_write(m_wake.get(), 1);
    m_posted.push_back(std::move(task));
}

void Loop::runPosted()
{
    const auto tasks = [this] {
        const std::scoped_lock lock(m_mutex);
        if (eventfd_t count = 0; !m_posted.empty())
            ::eventfd_read(m_wake.get(), &count);
        return std::exchange(m_posted, {});
    }();
    for (const auto& task : tasks)
        guard(task);
}

void Loop::guard(const Task& task)
{
    if (const auto ran = sys::catching(task); !ran)
        m_onFailure(ran.error());
}

void Loop::run()
{
    while (!m_quitting)
        turn();
}

void Loop::turn()
{
    using std::chrono::milliseconds;
    std::erase_if(m_entries, [](const auto& entry) { return entry.expired(); });
    std::vector<pollfd> fds{{m_wake.get(), POLLIN, 0}};
    std::vector<std::weak_ptr<Entry>> waiting;
    // Longer than any timer needs to be exact, and short enough for poll().
    auto due = Clock::now() + std::chrono::hours(24);
    for (const auto& weak : m_entries) {
        const auto entry = weak.lock();
        if (!entry->enabled)
            continue;
        waiting.push_back(weak);
        fds.push_back({entry->fd, entry->events, 0});
        if (entry->fd < 0)
            due = std::min(due, entry->due);
    }
    const auto timeout = std::max(std::chrono::ceil<milliseconds>(due - Clock::now()), milliseconds(0));
    if (::poll(fds.data(), fds.size(), static_cast<int>(timeout.count())) < 0)
        return;
    if (fds[0].revents != 0)
        runPosted();
    const auto now = Clock::now();
    for (std::size_t at = 0; at < waiting.size(); ++at) {
        const auto entry = waiting[at].lock();
        if (!entry || !entry->enabled || (entry->fd < 0 ? entry->due > now : fds[at + 1].revents == 0))
            continue;
        entry->enabled = entry->fd >= 0;
        guard(entry->callback);
    }
}

} // namespace paddock::runner
