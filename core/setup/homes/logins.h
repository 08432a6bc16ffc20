#pragma once

#include "core/setup/homes/login_copy.h"

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

namespace paddock::homes {

/// Keeps the logins of running sandboxes in step, on a thread of its own. A refresh token works once, so a
/// new one has to reach the others before they need it. One for the daemon, and thread-safe.
class Logins : public std::enable_shared_from_this<Logins> {
public:
    Logins();
    ~Logins();

    /// Gives a sandbox in which no command runs yet its project's logins, runs `syncHome`, and exchanges them
    /// until the result has gone. Let go of that after its last process, while its home is still mounted.
    Result<std::shared_ptr<void>> join(const OwnHome& home, agents::HomeFiles files,
                                       const std::function<void()>& syncHome);
    /// The same for a sandbox that is running already.
    std::shared_ptr<void> rejoin(const OwnHome& home, agents::HomeFiles files);
    /// Brings the sandbox of this workspace's folder up to date at once, unless an exchange is under way
    /// and takes long.
    void catchUp(const std::string& folder);

private:
    struct Member {
        std::string folder;
        LoginCopies copies;
        bool ready = false;
        std::set<int> watches;
        bool watchesAll = false; ///< Any name may be a login's.
        bool unwatched = false;  ///< The kernel refused a watch.
    };

    /// These need the lock.
    std::shared_ptr<void> admit(std::list<Member>::iterator member);
    void exchange(const std::string& store);
    void watch(Member& member);
    void unwatch(const std::set<int>& watches);
    std::set<std::string> storesWithNews();

    void serve(const std::stop_token& stop);

    std::timed_mutex m_mutex;
    std::list<Member> m_members;
    std::set<std::string> m_unsynced;
    sys::UniqueFd m_events;
    sys::UniqueFd m_wake;
    std::jthread m_thread;
};

} // namespace paddock::homes
