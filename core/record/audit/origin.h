#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

/// Which command wrote a file, from when it was written and what ran then.
///
/// Writes are not traced, since trapping `open` would slow and disturb every program. So this reasons
/// from times, and says so wherever they allow more than one answer.
namespace paddock::origin {

struct Command {
    std::uint64_t seq = 0; ///< Of its `exec` event.
    int pid = 0;
    std::vector<std::string> argv;
    /// Contacted by it, by what it started, and by what started it short of the main command.
    std::set<std::string> hosts;
};

struct Origin {
    bool certain = false;
    std::vector<Command> commands; ///< Likeliest first.
    std::string summary;
};

/// A sandbox's record, fed in order. Times are milliseconds since 1970.
class History {
public:
    void exec(std::uint64_t seq, std::int64_t time, int pid, int parentPid, std::vector<std::string> argv);
    void exit(std::int64_t time, int pid);
    void connect(int pid, const std::string& host);
    /// Everything has ended, and process numbers begin again.
    void stop(std::int64_t time);

    /// A file's time comes from a coarse clock: it was written between `written` and `slack` later.
    Origin explain(const std::string& path, std::int64_t written, std::int64_t slack) const;

private:
    static constexpr std::int64_t never = INT64_MAX;
    static constexpr std::size_t nobody = SIZE_MAX;

    struct Process {
        Command command;
        std::int64_t start = 0;
        std::int64_t end = never;
        std::size_t parent = nobody;
    };

    bool isWaitedFor(std::size_t index) const;
    bool descends(std::size_t index, std::size_t ancestor) const;
    Command withHosts(std::size_t index) const;

    std::vector<Process> m_processes;
    std::map<int, std::size_t> m_living;
};

} // namespace paddock::origin
