#pragma once

#include "core/base/sys/process.h"
#include "core/isolation/wire/messages.h"
#include "tests/support/world/temp_folder.h"

#include <functional>
#include <thread>

namespace paddock::test {

struct User {
    uid_t id = 0; ///< Their group's too.
    std::vector<gid_t> groups;
};

/// Whether this run can start the helper as the system service, which takes real root.
bool runsAsRoot();

/// Stands where the daemon does: a connection to a real paddock-helper, which is killed when this goes.
/// What the helper refuses is returned as an error; a failure of the test's own set-up throws.
class HelperClient {
public:
    /// The helper as the daemon starts it.
    HelperClient();
    /// The helper as systemd starts it: as root, with a connection that a process of `user` made to a
    /// socket of the test's own. That process first calls `prepare`, while it is still root.
    explicit HelperClient(const User& user, const std::function<void()>& prepare = {});

    /// The next message, with `Failed` turned into its error.
    Result<wire::Message> receive();
    /// Receives the greeting that comes before any request.
    Result<> greet();

    template <typename Request>
    Result<wire::Message> ask(const Request& request, const std::vector<int>& fds)
    {
        TRY(channel.send(request, fds));
        return receive();
    }

    /// Starts a sandbox of /usr and `mounts`.
    Result<> launch(const std::vector<wire::Mount>& mounts);
    /// Runs a shell script in it, and returns its output and errors.
    std::string run(const std::string& script);
    /// Whether the sandbox's init goes away.
    bool sandboxEnds();

    sys::Child helper;
    sys::Child caller;
    wire::Channel channel;

private:
    void startHelper(const char* mode, const sys::UniqueFd& connection);

    wire::Channel m_init;
    std::uint32_t m_spawned = 0;
    std::jthread m_watcher;
};

} // namespace paddock::test
