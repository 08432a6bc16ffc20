#pragma once

#include "tests/support/cli/cli_test.h"
#include "tests/support/https/https_server.h"

namespace paddock::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// Sandboxes whose daemon goes. Any command would start the next one, so test and script keep in step through
/// a web server: in a script, `tell WORD` is for heard(), and `await WORD` waits for release().
class Survival : public CliTest {
protected:
    static constexpr const char* realKey = "sk-real0123456789abcdefghijklmnopqrstuvwxyzABCDEFGH";

    Survival();

    /// `toml` goes on from within [network].
    void setPolicy(const std::string& toml) const;
    /// The arguments that run a script in a new sandbox.
    static Words running(const std::string& script, const Words& options = {},
                         const std::string& name = "box");
    /// Starts it detached, and waits until it runs.
    void launch(const std::string& script, Words options = {}, const std::string& name = "box") const;
    void release(const std::string& word) const { home.write("released/" + word, ""); }
    bool hasHeard(const std::string& word) const;
    [[nodiscard]] bool heard(const std::string& word) const;
    /// Waits until the sandbox has ended, and returns its entry.
    Json ended(const std::string& name = "box") const;
    /// A file in the workspace of "box", read without a daemon.
    std::string written(const std::string& file) const;

    pid_t daemonPid() const;
    bool hasDaemon() const;
    /// Returns when the process has gone.
    static void killProcess(pid_t pid);
    void killDaemon() const { killProcess(daemonPid()); }
    static pid_t parentOf(pid_t pid);
    /// Paddock's processes in this test's world, but for zombies.
    static Words ownProcesses();

    HttpsServer server;
};

/// For what holds across a crash and a restart alike.
class Succession : public Survival, public testing::WithParamInterface<std::string> {
protected:
    /// After a kill, starting the next one is left to whoever needs it.
    void replaceDaemon() const;
};

} // namespace paddock::test
