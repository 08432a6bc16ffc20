#pragma once

#include "core/base/sys/fd.h"

#include <map>
#include <optional>
#include <sys/types.h>
#include <vector>

namespace paddock::sys {

using Environment = std::map<std::string, std::string>;

Environment currentEnvironment();
/// The variable's value, or "" if it is not set.
std::string valueOf(const Environment& environment, const std::string& name);
/// "NAME=value" strings.
std::vector<std::string> flatten(const Environment& environment);
/// The null-terminated array that exec takes. It points into `strings`.
std::vector<char*> pointersTo(const std::vector<std::string>& strings);

/// Looks a program up as a shell would, in the absolute folders of `searchPath`.
std::optional<std::string> findProgram(const std::string& name, std::string_view searchPath);
/// The path of a program that is installed beside the running one.
Result<std::string> siblingProgram(std::string_view name);

struct SpawnOptions {
    std::vector<std::string> argv; ///< argv[0] is the program's path.
    Environment environment;
    std::string folder = "/";
    /// What becomes descriptor 0, 1, 2, 3…; -1 and missing standard ones are /dev/null.
    /// The child inherits nothing else.
    std::vector<int> fds;
    bool newSession = false;
};

/// Owns a child process: unless it was waited for or released, it is killed and reaped.
class Child {
public:
    Child() = default;
    Child(pid_t pid, UniqueFd pidFd) : m_pid(pid), m_pidFd(std::move(pidFd)) {}
    Child(Child&& other) noexcept = default;
    Child& operator=(Child&& other) noexcept;
    ~Child();

    pid_t pid() const { return m_pid; }
    /// Readable once the child has ended.
    int pidFd() const { return m_pidFd.get(); }
    explicit operator bool() const { return static_cast<bool>(m_pidFd); }

    void signal(int number) const;
    /// The exit code, or 128 plus the signal. Empty on timeout; a negative timeout waits for ever.
    std::optional<int> wait(int timeoutMs = -1);
    /// Lets the child outlive this object.
    void release() { m_pidFd.reset(); }

private:
    pid_t m_pid = 0;
    UniqueFd m_pidFd;
};

/// Starts a program with default signal handling. Safe in a process that has threads.
Result<Child> spawn(const SpawnOptions& options);

struct Captured {
    int status = 0;
    std::string output;
};
/// Runs a program to its end and collects its standard output. Past `timeoutMs` or `limit` bytes it
/// is killed, and the result is Code::Limit. A cancellation ends it too.
Result<Captured> capture(SpawnOptions options, int timeoutMs, std::size_t limit = 4 << 20);

Result<UniqueFd> openPidFd(pid_t pid);
Result<> signalPidFd(int pidFd, int number);

} // namespace paddock::sys
