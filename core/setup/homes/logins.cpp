#include "core/setup/homes/logins.h"

#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

namespace paddock::homes {
namespace {

using Moment = LoginCopies::Moment;

constexpr int unwatchedPollMs = 100;
constexpr auto longestCatchUpWait = std::chrono::milliseconds(100);

void syncLogins(const std::set<std::string>& paths)
{
    for (const auto& path : paths)
        for (const auto& each : {path, sys::parentPath(path)})
            if (const auto file = sys::openAt(AT_FDCWD, each, O_RDONLY))
                ::fsync(file->get());
}

} // namespace

Logins::Logins()
    : m_events(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)), m_wake(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      m_thread([this](const std::stop_token& stop) {
          ::pthread_setname_np(::pthread_self(), "logins");
          // What a round missed is exchanged at the next write, or before the next command.
          while (!sys::catching([&] { serve(stop); }))
              std::this_thread::sleep_for(std::chrono::milliseconds(unwatchedPollMs));
      })
{}

Logins::~Logins()
{
    m_thread.request_stop();
    ::eventfd_write(m_wake.get(), 1);
    m_thread.join();
    syncLogins(m_unsynced);
}

Result<std::shared_ptr<void>> Logins::join(const OwnHome& home, agents::HomeFiles files,
                                           const std::function<void()>& syncHome)
{
    std::unique_lock lock(m_mutex);
    const auto member =
        m_members.insert(m_members.end(), {home.layout.own, LoginCopies(home, std::move(files))});
    const std::string store = member->copies.store();
    exchange(store);
    const auto joined = [&]() -> Result<> {
        TRY(member->copies.collect(Moment::Start, m_unsynced));
        TRY(member->copies.deliver(Moment::Start));
        lock.unlock();
        syncHome();
        lock.lock();
        return member->copies.rebase();
    }();
    if (!joined) {
        m_members.erase(member);
        return fail(joined.error());
    }
    return admit(member);
}

std::shared_ptr<void> Logins::rejoin(const OwnHome& home, agents::HomeFiles files)
{
    const std::scoped_lock lock(m_mutex);
    return admit(m_members.insert(m_members.end(), {home.layout.own, LoginCopies(home, std::move(files))}));
}

std::shared_ptr<void> Logins::admit(std::list<Member>::iterator member)
{
    const std::string store = member->copies.store();
    member->ready = true;
    watch(*member);
    exchange(store);
    if (member->unwatched)
        ::eventfd_write(m_wake.get(), 1);
    return {nullptr, [self = shared_from_this(), member, store](void*) {
                const std::scoped_lock leaving(self->m_mutex);
                ignore(sys::catching([&] { self->exchange(store); }));
                const auto watches = std::move(member->watches);
                self->m_members.erase(member);
                self->unwatch(watches);
            }};
}

void Logins::catchUp(const std::string& folder)
{
    const std::unique_lock lock(m_mutex, longestCatchUpWait);
    if (!lock)
        return;
    const auto member = std::ranges::find(m_members, folder, &Member::folder);
    if (member != m_members.end())
        exchange(member->copies.store());
}

void Logins::exchange(const std::string& store)
{
    // What a worker failed at is tried again in the next exchange.
    const auto succeeded = [](const Result<>& outcome) {
        if (!outcome)
            std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
        return outcome.has_value();
    };
    // A login that could not be collected may be the newest, so nothing is written over it.
    std::vector<Member*> collected;
    for (auto& member : m_members)
        if (member.ready && member.copies.store() == store &&
            succeeded(member.copies.collect(Moment::Running, m_unsynced)))
            collected.push_back(&member);
    for (auto* member : collected)
        succeeded(member->copies.deliver(Moment::Running));
    if (!m_unsynced.empty())
        ::eventfd_write(m_wake.get(), 1);
}

void Logins::watch(Member& member)
{
    constexpr std::uint32_t writes = IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE | IN_DELETE_SELF | IN_MOVE_SELF;
    const auto before = std::exchange(member.watches, {});
    for (const auto& folder : member.copies.folders())
        member.watches.insert(::inotify_add_watch(m_events.get(), sys::fdPath(folder.get()).c_str(), writes));
    member.unwatched = member.watches.erase(-1) > 0;
    member.watchesAll = member.copies.hasFolderOfLogins();
    unwatch(before);
}

void Logins::unwatch(const std::set<int>& watches)
{
    for (const int watch : watches)
        if (std::ranges::none_of(m_members,
                                 [&](const Member& member) { return member.watches.contains(watch); }))
            ::inotify_rm_watch(m_events.get(), watch);
}

std::set<std::string> Logins::storesWithNews()
{
    std::array<char, 64 << 10> buffer{};
    const auto size = std::max<ssize_t>(::read(m_events.get(), buffer.data(), buffer.size()), 0);
    std::set<std::string> stores;
    for (auto& member : m_members) {
        bool concerned = member.unwatched;
        inotify_event event{};
        for (std::size_t at = 0; std::cmp_less(at, size) && !concerned; at += sizeof event + event.len) {
            std::memcpy(&event, buffer.data() + at, sizeof event);
            concerned = (event.mask & IN_Q_OVERFLOW) != 0 ||
                        (member.watches.contains(event.wd) &&
                         (event.len == 0 || member.watchesAll ||
                          member.copies.concerns(buffer.data() + at + sizeof event)));
        }
        // Watched before it is read, so that no write falls between the two.
        if (concerned && member.ready) {
            watch(member);
            stores.insert(member.copies.store());
        }
    }
    return stores;
}

void Logins::serve(const std::stop_token& stop)
{
    bool polls = !m_wake;
    while (!stop.stop_requested()) {
        std::array waits{pollfd{m_events.get(), POLLIN, 0}, pollfd{m_wake.get(), POLLIN, 0}};
        ::poll(waits.data(), waits.size(), polls ? unwatchedPollMs : -1);
        eventfd_t count = 0;
        ::eventfd_read(m_wake.get(), &count);

        std::unique_lock lock(m_mutex);
        const auto began = std::chrono::steady_clock::now();
        for (const auto& store : storesWithNews())
            exchange(store);
        polls = !m_wake || std::ranges::any_of(m_members, &Member::unwatched);
        const auto unsynced = std::exchange(m_unsynced, {});
        const auto took = std::chrono::steady_clock::now() - began;
        lock.unlock();
        syncLogins(unsynced);
        // A sandbox that writes without end must leave the lock to others.
        std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(took, std::chrono::milliseconds(200)));
    }
}

} // namespace paddock::homes
