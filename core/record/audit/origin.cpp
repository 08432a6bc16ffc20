#include "core/record/audit/origin.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

namespace paddock::origin {
namespace {

/// An exit is recorded a moment after it happens.
constexpr std::int64_t exitLateness = 20;

/// Whether a script's `#!/usr/bin/env` line has only led on to its interpreter.
bool continues(const audit::Argv& first, const audit::Argv& second)
{
    return !first.empty() && second.size() > first.size() &&
           std::equal(first.rbegin(), first.rend() - 1, second.rbegin()) &&
           sys::baseName(second[second.size() - first.size()]) == sys::baseName(first[0]);
}

bool isEditOf(const std::string& tool, const std::string& detail, const std::string& path)
{
    const auto name = text::lowerAscii(tool);
    const auto edits = std::ranges::any_of(text::split("edit write patch replace create insert", ' '),
                                           [&](const std::string& word) { return name.contains(word); });
    // A patch names each of its files at the end of a line.
    return edits && std::ranges::any_of(text::split(detail, '\n'), [&](const std::string& line) {
               return audit::isPathOf(line.starts_with("*** ") ? line.substr(line.find(": ") + 2) : line,
                                      path);
           });
}

} // namespace

/// The search for one file's writer.
class History::Inquiry {
public:
    Inquiry(const History& history, const Write& write)
        : m_history(history), m_all(history.m_processes), m_write(write),
          m_latest(write.changed + write.slack)
    {
        findSamples();
        findClaims();
    }

    std::optional<Writer> conclude()
    {
        findSuspects();
        dropThoseThatWaited();
        const auto index = choose();
        if (index == nobody)
            return std::nullopt;
        const bool reports = m_lastClaim != nullptr && m_history.descends(m_lastClaim->hook, index);
        return Writer{m_history.withHosts(index), m_all[index].start,
                      (reports || m_all[index].isFirst) && !audit::isShell(argvOf(index)),
                      reports && m_edit != nullptr ? m_edit->tool : ""};
    }

private:
    const audit::Argv& argvOf(std::size_t index) const { return m_all[index].command.argv; }
    bool saysItWrites(std::size_t index) const { return audit::saysItWrites(argvOf(index), m_write.path); }

    /// Samples count writes of content, so they say nothing of a new mode or name, or of an empty file.
    void findSamples()
    {
        constexpr std::int64_t longestSaving = 1000;
        if (m_write.filled > m_write.changed || m_write.changed - m_write.filled > longestSaving)
            return;
        const auto& samples = m_history.m_samples;
        const auto first =
            std::ranges::find_if(samples, [&](const Sample& each) { return each.time >= m_write.filled; });
        auto end = first;
        while (end != samples.end() && !end->isMissing && (end == first || std::prev(end)->time < m_latest))
            ++end;
        if (end != first && std::prev(end)->time >= m_write.changed)
            m_samples = {first, end};
    }

    void findClaims()
    {
        // An agent may announce several calls before it makes the first.
        constexpr std::int64_t longestBatch = 5000;
        for (const Claim& claim : std::views::reverse(m_history.m_claims)) {
            if (claim.time > m_latest)
                continue;
            m_lastClaim = m_lastClaim != nullptr ? m_lastClaim : &claim;
            if (m_lastClaim->time - claim.time > longestBatch)
                return;
            if (isEditOf(claim.tool, claim.detail, m_write.path)) {
                m_edit = &claim;
                return;
            }
        }
    }

    /// By the samples that were taken between these times.
    bool mayHaveWritten(int pid, std::int64_t after = 0, std::int64_t before = never) const
    {
        return std::ranges::any_of(m_samples, [&](const Sample& sample) {
            return sample.time >= after && sample.time < before &&
                   std::ranges::count(sample.writers, pid) > 0;
        });
    }

    void findSuspects()
    {
        for (std::size_t at = 0; at < m_all.size(); ++at) {
            const Process& process = m_all[at];
            if (process.start > m_latest || process.end < m_write.changed || audit::writesNoFile(argvOf(at)))
                continue;
            const bool isSampled = !m_samples.empty() && m_samples.back().time >= process.start;
            if (isSampled && !mayHaveWritten(process.command.pid, process.start))
                continue;
            // What `cat` prints goes where the program that started it has said.
            auto blamed = at;
            while (m_all[blamed].parent != nobody &&
                   (blamed == at ? audit::onlyPrints(argvOf(at)) : audit::writesNoFile(argvOf(blamed))))
                blamed = m_all[blamed].parent;
            if (isSampled || m_samples.empty() || process.end <= m_latest + exitLateness)
                m_suspects.insert(blamed);
        }
    }

    /// A parent that starts another child while this one runs, or that does not outlive it, is not waiting.
    bool isWaitedFor(std::size_t index) const
    {
        const Process& child = m_all[index];
        if (child.end == never || m_all[child.parent].end < child.end - exitLateness)
            return false;
        for (auto at = index + 1; at < m_all.size() && m_all[at].start < child.end - exitLateness; ++at)
            if (m_all[at].parent == child.parent && m_all[at].command.pid != child.command.pid)
                return false;
        return true;
    }

    bool wasWaiting(std::size_t parent, std::size_t descendant) const
    {
        auto index = descendant;
        while (m_all[index].parent != parent)
            index = m_all[index].parent;
        const Process& child = m_all[index];
        const bool covers = child.start <= m_write.changed && child.end >= m_latest;
        if (audit::isShell(argvOf(parent)))
            return covers && isWaitedFor(index) &&
                   !mayHaveWritten(m_all[parent].command.pid, child.start + 1, child.end - exitLateness);
        // An agent that reports its tools has said what it is doing: editing, or running this child.
        if (m_lastClaim != nullptr && m_history.descends(m_lastClaim->hook, parent) &&
            m_lastClaim != m_edit && child.start >= m_lastClaim->time)
            return true;
        return covers && isWaitedFor(index) && !saysItWrites(parent) &&
               (m_edit == nullptr || child.start >= m_edit->time);
    }

    void dropThoseThatWaited()
    {
        auto left = m_suspects;
        std::erase_if(left, [&](std::size_t index) {
            return audit::redirectionIn(argvOf(index), m_write.path) == audit::Redirection::None ||
                   std::ranges::any_of(m_suspects, [&](std::size_t other) {
                       return other != index && m_history.descends(other, index) && wasWaiting(index, other);
                   });
        });
        if (!left.empty())
            m_suspects = std::move(left);
    }

    std::size_t choose() const
    {
        const bool hasStranger = mayHaveWritten(0);
        if (m_suspects.empty() || (m_suspects.size() == 1 && !hasStranger))
            return m_suspects.empty() ? nobody : *m_suspects.begin();
        std::vector<std::size_t> avowed;
        for (const auto index : m_suspects)
            if (saysItWrites(index) ||
                audit::redirectionIn(argvOf(index), m_write.path) == audit::Redirection::Named)
                avowed.push_back(index);
        const auto top = *m_suspects.begin();
        const bool holdsAll = std::ranges::all_of(
            m_suspects, [&](std::size_t index) { return m_history.descends(index, top); });
        // A shell's script may name the file for another moment, so that counts only against its own
        // children.
        if (avowed.size() == 1 &&
            (saysItWrites(avowed[0]) || (avowed[0] == top && holdsAll && !isAnyChildBusy(top))))
            return avowed[0];
        if (holdsAll && !hasStranger && audit::isBuildTool(argvOf(top)))
            return top;
        return avowed.empty() ? editingAgent() : nobody;
    }

    bool isAnyChildBusy(std::size_t parent) const
    {
        return std::ranges::any_of(m_suspects, [&](std::size_t index) {
            return index != parent && m_all[index].start <= m_write.changed && m_all[index].end >= m_latest;
        });
    }

    /// A server may answer an edit with a line in its log, but the edit follows its announcement at once.
    std::size_t editingAgent() const
    {
        constexpr std::int64_t atOnce = 100;
        if (m_edit == nullptr || m_write.changed - m_edit->time > atOnce)
            return nobody;
        std::size_t agent = nobody;
        for (const auto index : m_suspects) {
            if (m_all[index].start >= m_edit->time)
                return nobody;
            agent = m_history.descends(m_edit->hook, index) ? index : agent;
        }
        return agent;
    }

    const History& m_history;
    const std::vector<Process>& m_all;
    const Write& m_write;
    std::int64_t m_latest;
    std::span<const Sample> m_samples; ///< Those that cover the write. Empty if that is not sure.
    const Claim* m_lastClaim = nullptr;
    const Claim* m_edit = nullptr;
    std::set<std::size_t> m_suspects;
};

void History::exec(std::uint64_t seq, std::int64_t time, int pid, int parentPid, audit::Argv argv)
{
    Process process{{seq, pid, std::move(argv)}, time};
    process.isFirst = std::exchange(m_awaitsFirst, false);
    const auto& words = process.command.argv;
    if (const auto earlier = m_living.find(pid); earlier != m_living.end()) {
        Process& before = m_processes[earlier->second];
        if (continues(before.command.argv, words))
            return;
        // It became another program.
        process.parent = before.parent;
        process.isFirst = before.isFirst;
        before.end = time;
    } else if (const auto parent = m_living.find(parentPid); parent != m_living.end()) {
        process.parent = parent->second;
    }
    if (words.size() > 2 && sys::baseName(words[0]) == "paddock-ask" && words[2] == "tool")
        m_lastHook = m_processes.size();
    m_living[pid] = m_processes.size();
    m_processes.push_back(std::move(process));
}

void History::exit(std::int64_t time, int pid)
{
    if (const auto living = m_living.extract(pid))
        m_processes[living.mapped()].end = time;
}

void History::connect(int pid, const std::string& host)
{
    // The gate's word can arrive just after a short program's exit.
    const auto found = std::find_if(m_processes.rbegin(), m_processes.rend(),
                                    [&](const Process& process) { return process.command.pid == pid; });
    if (found != m_processes.rend())
        found->command.hosts.insert(host);
}

void History::sample(std::int64_t time, std::vector<int> writers)
{
    m_samples.push_back({time, std::move(writers)});
}

void History::claim(std::int64_t time, std::string tool, std::string detail)
{
    m_claims.push_back({time, std::move(tool), std::move(detail), m_lastHook});
}

void History::stop(std::int64_t time)
{
    for (const auto& [pid, index] : std::exchange(m_living, {}))
        m_processes[index].end = time;
    m_samples.push_back({.time = time, .isMissing = true});
    m_awaitsFirst = true;
}

bool History::descends(std::size_t index, std::size_t ancestor) const
{
    while (index != nobody && index > ancestor)
        index = m_processes[index].parent;
    return index == ancestor;
}

Command History::withHosts(std::size_t index) const
{
    auto command = m_processes[index].command;
    const bool isMain = m_processes[index].parent == nobody;
    for (std::size_t at = 0; at < m_processes.size(); ++at) {
        const auto& other = m_processes[at];
        if (!other.command.hosts.empty() &&
            ((!isMain && descends(at, index)) || (other.parent != nobody && descends(index, at))))
            command.hosts.insert(other.command.hosts.begin(), other.command.hosts.end());
    }
    return command;
}

std::optional<Writer> History::writerOf(const Write& write) const
{
    return Inquiry(*this, write).conclude();
}

} // namespace paddock::origin
