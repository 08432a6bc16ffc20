#include "core/network/gate/owner_finder.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/text/words.h"

#include "core/base/text/proc.h"
#include <algorithm>
#include <charconv>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::gate {
namespace {

constexpr int maxSearchSteps = 50000;

std::optional<int> decimal(std::string_view text)
{
    int number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// The entries of a folder that are numbers, highest first: the newest process, or the newest descriptor.
Result<std::vector<int>> numberedEntries(int folder)
{
    std::vector<int> numbers;
    for (const auto& entry : TRY(sys::listFolder(folder)))
        if (const auto number = decimal(entry.name))
            numbers.push_back(*number);
    std::ranges::sort(numbers, std::greater());
    return numbers;
}

} // namespace

std::optional<Owner> OwnerFinder::find(std::uint32_t inode)
{
    Search search{"socket:[" + std::to_string(inode) + "]", maxSearchSteps};
    const auto pid = findPid(search);
    if (!pid)
        return std::nullopt;
    m_lastPid = *pid;
    return Owner{*pid, nameOf(*pid)};
}

std::optional<int> OwnerFinder::findPid(Search& search)
{
    // A program that connects again mostly gets the same descriptor, or the next.
    const std::string lastFolder = std::to_string(m_lastPid) + "/fd/";
    for (const int fd : {m_lastFd, m_lastFd + 1})
        if (sys::readLinkAt(m_proc.get(), lastFolder + std::to_string(fd)).value_or("") == search.link) {
            m_lastFd = fd;
            return m_lastPid;
        }

    const auto folder = sys::openAt(m_proc.get(), ".", O_RDONLY | O_DIRECTORY);
    auto pids = folder ? numberedEntries(folder->get()).value_or(std::vector<int>()) : std::vector<int>();
    if (const auto last = std::ranges::find(pids, m_lastPid); last != pids.end())
        std::rotate(pids.begin(), last, last + 1);
    for (const int pid : pids)
        if (--search.steps > 0 && searchProcess(pid, search))
            return pid;
    return searchUnreadable(search);
}

bool OwnerFinder::searchProcess(int pid, Search& search)
{
    const auto folder = sys::openAt(m_proc.get(), std::to_string(pid) + "/fd", O_RDONLY | O_DIRECTORY);
    if (!folder) {
        if (folder.error().errnum() == EACCES)
            search.unreadable.push_back(pid);
        return false;
    }
    for (const int fd : numberedEntries(folder->get()).value_or(std::vector<int>())) {
        if (--search.steps <= 0)
            break;
        // The link is read and never followed, so a descriptor on a hung file system cannot hang us.
        if (sys::readLinkAt(folder->get(), std::to_string(fd)).value_or("") == search.link) {
            m_lastFd = fd;
            return true;
        }
    }
    return false;
}

// The fd folder of a non-dumpable process belongs to root. But we own its user namespace, and that is
// enough to take copies of its descriptors.
std::optional<int> OwnerFinder::searchUnreadable(Search& search) const
{
    if (search.unreadable.empty() || !m_hostPids)
        return std::nullopt;
    const std::size_t depth =
        text::statusNumbers(sys::readFile("/proc/self/status").value_or(""), "NSpid").size();
    for (const pid_t hostPid : m_hostPids()) {
        const auto process = sys::openPidFd(hostPid);
        const auto status = sys::readFile("/proc/" + std::to_string(hostPid) + "/status").value_or("");
        const auto pids = text::statusNumbers(status, "NSpid");
        const auto tableSize = text::statusNumbers(status, "FDSize");
        if (!process || pids.size() <= depth || tableSize.empty() ||
            std::ranges::count(search.unreadable, pids[depth]) == 0)
            continue;
        for (int fd = 0; fd < tableSize.front() && --search.steps > 0; ++fd) {
            const sys::UniqueFd copy(static_cast<int>(::syscall(SYS_pidfd_getfd, process->get(), fd, 0)));
            if (!copy && errno != EBADF)
                break;
            if (copy && sys::readLinkAt(AT_FDCWD, sys::fdPath(copy.get())).value_or("") == search.link)
                return pids[depth];
        }
    }
    return std::nullopt;
}

std::string OwnerFinder::nameOf(int pid) const
{
    const std::string folder = std::to_string(pid);
    std::string name = sys::readFileAt(m_proc.get(), folder + "/comm").value_or("");
    if (name.ends_with('\n'))
        name.pop_back();
    // This is the name that was started, so "pip" and not "python3.11". But Node calls its first thread
    // "MainThread" or "node-MainThread", and the kernel cuts names at 15 bytes.
    if (name.ends_with("MainThread") || name.size() == 15) {
        const auto file = sys::baseName(sys::readLinkAt(m_proc.get(), folder + "/exe").value_or(name));
        if (name.ends_with("MainThread") || file.starts_with(name))
            return file;
    }
    return name;
}

} // namespace paddock::gate
