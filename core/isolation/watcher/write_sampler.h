#pragma once

#include "core/isolation/watcher/process_table.h"

#include <span>

namespace paddock::watch {

/// Reads the kernel's count of each process's writes, so that the record can tell an idle program from one
/// that may have written a file. It samples when a program starts or ends, and ever more rarely after that.
/// For the watcher's thread.
class WriteSampler {
public:
    /// `proc` is the sandbox's own /proc. Both outlive this.
    WriteSampler(int proc, const ProcessTable& table) : m_proc(proc), m_table(table) {}

    /// How long to wait for something else before calling sample().
    int patienceMs() const;
    /// It does nothing while samples have used up their share of the time.
    void sample();
    void beforeExec(int pid);
    /// Gives the samples since the last call.
    std::vector<WriteSample> afterExits(std::span<const ExitEvent> ended);

private:
    struct Counts {
        std::uint64_t own = 0;
        std::uint64_t reaped = 0; ///< Those of the children that it has waited for.
    };
    struct Seen {
        Counts counts;
        int owner = 0; ///< The program that answers for it: itself, unless it has only forked.
        std::optional<int> endedUnder; ///< Once it is a program that has ended, its parent.
    };

    std::optional<Counts> countsOf(int pid) const;
    int ownerOf(int pid, const std::set<int>& programs) const;
    std::set<int> findWriters();
    /// The program has ended or become another, and no longer answers for its forks.
    void disown(int pid);

    int m_proc;
    const ProcessTable& m_table;
    std::map<int, Seen> m_seen;
    std::vector<WriteSample> m_samples;
    std::set<int> m_late; ///< They count for the next sample, whatever that finds.
    std::chrono::steady_clock::time_point m_lastEvent = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point m_paidUntil;
};

} // namespace paddock::watch
