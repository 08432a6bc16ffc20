#include "core/record/audit/origin.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <utility>

namespace paddock::origin {
namespace {

std::string_view lastPart(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

/// Whether an argument is the file itself, as opposed to a script that mentions it.
bool namesFile(const Command& command, const std::string& path)
{
    return command.argv.size() > 1 &&
           std::any_of(command.argv.begin() + 1, command.argv.end(), [&](const std::string& word) {
               return word == path || (word.ends_with('/' + path) && !word.contains(' ')) ||
                      path.ends_with('/' + word);
           });
}

/// These run beside the others for long, and write no file.
bool onlyWaits(const Command& command)
{
    const auto& argv = command.argv;
    const auto program = argv.empty() ? std::string_view() : lastPart(argv[0]);
    return program == "sleep" || (program == "paddock-ask" && argv.size() > 1 && argv[1] == "mcp");
}

std::string shortly(const Command& command)
{
    auto shown = text::showCommand(command.argv);
    std::size_t cut = 60;
    while (cut < shown.size() && (shown[cut] & 0xc0) == 0x80)
        ++cut;
    return '`' + (cut < shown.size() ? shown.substr(0, cut) + "…" : shown) + '`';
}

std::string summarise(const Origin& origin)
{
    if (origin.commands.empty())
        return "No recorded command was running when this was last written.";
    const auto& first = origin.commands.front();
    if (origin.certain) {
        std::vector<std::string> hosts(first.hosts.begin(), first.hosts.end());
        return "Last written while " + shortly(first) + " was running, which contacted " +
               (hosts.empty() ? "no host" : text::visible(text::join(hosts, ", "))) + ".";
    }
    std::vector<std::string> names;
    for (std::size_t at = 0; at < std::min<std::size_t>(origin.commands.size(), 3); ++at)
        names.push_back(shortly(origin.commands[at]));
    if (origin.commands.size() > names.size())
        names.push_back(text::count(origin.commands.size() - names.size(), "other"));
    return "Last written by " + text::join(names, " or ") + "; it cannot be told which.";
}

} // namespace

void History::exec(std::uint64_t seq, std::int64_t time, int pid, int parentPid,
                   std::vector<std::string> argv)
{
    Process process{{seq, pid, std::move(argv)}, time};
    if (const auto earlier = m_living.find(pid); earlier != m_living.end()) {
        // It became another program.
        process.parent = m_processes[earlier->second].parent;
        m_processes[earlier->second].end = time;
    } else if (const auto parent = m_living.find(parentPid); parent != m_living.end()) {
        process.parent = parent->second;
    }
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

void History::stop(std::int64_t time)
{
    for (const auto& [pid, index] : std::exchange(m_living, {}))
        m_processes[index].end = time;
}

bool History::descends(std::size_t index, std::size_t ancestor) const
{
    while (index != nobody && index > ancestor)
        index = m_processes[index].parent;
    return index == ancestor;
}

/// A parent that starts another child while this one runs, or that does not outlive it, is not waiting.
bool History::isWaitedFor(std::size_t index) const
{
    // An exit is recorded a moment after it happens.
    constexpr std::int64_t lateness = 20;
    const auto& child = m_processes[index];
    if (child.end == never || m_processes[child.parent].end < child.end - lateness)
        return false;
    for (auto at = index + 1; at < m_processes.size() && m_processes[at].start < child.end - lateness; ++at)
        if (m_processes[at].parent == child.parent && m_processes[at].command.pid != child.command.pid)
            return false;
    return true;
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

Origin History::explain(const std::string& path, std::int64_t written, std::int64_t slack) const
{
    std::vector<std::size_t> running;
    for (std::size_t at = 0; at < m_processes.size(); ++at) {
        const auto& process = m_processes[at];
        if (process.start <= written + slack && process.end >= written && !onlyWaits(process.command))
            running.push_back(at);
    }
    const auto names = [&](std::size_t index) { return namesFile(m_processes[index].command, path); };

    // A process is ruled out if it was waiting for a child all that time. One that names the file and
    // starts within the clock's tick is taken to be why the file changed.
    std::set<std::size_t> waiting;
    for (const auto index : running) {
        const auto& process = m_processes[index];
        const bool covers = process.start <= written && process.end >= written + slack;
        if (process.parent != nobody && (covers || names(index)) && isWaitedFor(index))
            waiting.insert(process.parent);
    }
    std::erase_if(running, [&](std::size_t index) { return waiting.contains(index); });
    std::ranges::reverse(running);
    std::ranges::stable_partition(running, names);

    Origin origin{.certain = running.size() == 1};
    for (const auto index : running)
        if (origin.commands.size() < 20)
            origin.commands.push_back(withHosts(index));
    origin.summary = summarise(origin);
    return origin;
}

} // namespace paddock::origin
