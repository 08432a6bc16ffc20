#pragma once

#include "core/record/audit/command_kinds.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>

/// Which command wrote a file.
///
/// Writes are not traced, since trapping `open` would slow and disturb every program. So this rules out: what
/// did not run at that moment, what made no write of any kind around it, and what only waited for a child.
namespace paddock::origin {

struct Command {
    std::uint64_t seq = 0; ///< Of its `exec` event.
    int pid = 0;
    audit::Argv argv;
    /// Contacted by it, by what it started, and by what started it short of the main command.
    std::set<std::string> hosts;
};

struct Writer {
    Command command;
    std::int64_t started = 0;
    bool isAgent = false; ///< It is the run's first program, or the one that reports the tool calls.
    std::string tool;     ///< The one that the agent says it used on the file, or empty.
};

/// Times are milliseconds since 1970. A file's come from a coarse clock, and lag by up to `slack`.
struct Write {
    std::string path;
    std::int64_t changed = 0;
    std::int64_t filled = 0; ///< When it last got content, or 0 if it has none.
    std::int64_t slack = 0;
};

/// A sandbox's record, fed in order.
class History {
public:
    void exec(std::uint64_t seq, std::int64_t time, int pid, int parentPid, audit::Argv argv);
    void exit(std::int64_t time, int pid);
    void connect(int pid, const std::string& host);
    /// Only these can have written since the sample before. 0 is a process that the record lacks.
    void sample(std::int64_t time, std::vector<int> writers);
    /// The agent says that it is about to use a tool.
    void claim(std::int64_t time, std::string tool, std::string detail);
    /// Everything has ended, and process numbers begin again.
    void stop(std::int64_t time);

    /// Empty if it cannot be told.
    std::optional<Writer> writerOf(const Write& write) const;

private:
    class Inquiry;
    static constexpr std::int64_t never = INT64_MAX;
    static constexpr std::size_t nobody = SIZE_MAX;

    struct Process {
        Command command;
        std::int64_t start = 0;
        std::int64_t end = never;
        std::size_t parent = nobody;
        bool isFirst = false; ///< Of its run.
    };
    struct Sample {
        std::int64_t time = 0;
        std::vector<int> writers;
        bool isMissing = false;
    };
    struct Claim {
        std::int64_t time = 0;
        std::string tool;
        std::string detail;
        std::size_t hook = nobody; ///< The `paddock-ask` that brought it.
    };

    bool descends(std::size_t index, std::size_t ancestor) const;
    Command withHosts(std::size_t index) const;

    std::vector<Process> m_processes;
    std::map<int, std::size_t> m_living;
    std::vector<Sample> m_samples;
    std::vector<Claim> m_claims;
    std::size_t m_lastHook = nobody;
    bool m_awaitsFirst = true;
};

} // namespace paddock::origin
