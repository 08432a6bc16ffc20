#include "tests/supervisor/faults/fault_test.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <csignal>
#include <sched.h>
#include <unistd.h>

namespace paddock::test {
namespace {

Words namesIn(const std::string& path)
{
    Words names;
    if (const auto folder = sys::openFolder(path))
        for (auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>()))
            names.push_back(std::move(entry.name));
    return names;
}

/// The folders of this process's own cgroups, beneath which its daemon makes those of sandboxes.
Words ownCgroups()
{
    Words folders;
    for (const auto& line : text::split(must(sys::readFile("/proc/self/cgroup")), '\n')) {
        const auto first = line.find(':') + 1;
        const auto second = line.find(':', first);
        folders.push_back("/sys/fs/cgroup/" + line.substr(first, second - first) + line.substr(second + 1));
    }
    return folders;
}

} // namespace

std::vector<Process> processesOfTheWorld()
{
    std::vector<Process> found;
    for (const auto& pid : namesIn("/proc")) {
        if (pid.find_first_not_of("0123456789") != std::string::npos)
            continue;
        const std::string status = sys::readFile("/proc/" + pid + "/status").value_or("");
        const auto field = [&](const std::string& name) {
            const auto start = status.find(name + ":\t") + name.size() + 2;
            return status.substr(start, status.find('\n', start) - start);
        };
        if (status.contains("NSpid:"))
            found.push_back(
                {std::stoi(pid), std::stoi(field("PPid")), field("Name"), field("NSpid").contains('\t')});
    }
    return found;
}

std::vector<Process> spareRunners()
{
    const auto filtersOf = [](const std::string& pid) {
        const std::string status = sys::readFile("/proc/" + pid + "/status").value_or("");
        const auto start = status.find("Seccomp_filters:");
        return start == std::string::npos ? "" : status.substr(start, status.find('\n', start) - start);
    };
    auto found = processesOfTheWorld();
    std::erase_if(found, [&](const Process& process) {
        return process.name != "paddock-runner" ||
               filtersOf(std::to_string(process.pid)) != filtersOf("self");
    });
    return found;
}

void takeOwnMounts()
{
    const auto uid = std::to_string(::getuid());
    const auto gid = std::to_string(::getgid());
    must(check(::unshare(CLONE_NEWUSER | CLONE_NEWNS), "making namespaces"));
    must(sys::writeFileAt(AT_FDCWD, "/proc/self/setgroups", "deny"));
    must(sys::writeFileAt(AT_FDCWD, "/proc/self/uid_map", uid + " " + uid + " 1"));
    must(sys::writeFileAt(AT_FDCWD, "/proc/self/gid_map", gid + " " + gid + " 1"));
}

int numberFromEnvironment(const char* name, int otherwise)
{
    const char* value = std::getenv(name);
    return value ? std::stoi(value) : otherwise;
}

pid_t FaultTest::daemonPid() const
{
    return must(connectApi().call("daemon.status", {}))["pid"];
}

Words FaultTest::daemonDescriptors() const
{
    const std::string folder = "/proc/" + std::to_string(daemonPid()) + "/fd/";
    Words targets;
    for (const auto& number : namesIn(folder))
        if (auto target = sys::readLinkAt(AT_FDCWD, folder + number))
            targets.push_back(std::move(*target));
    return targets;
}

Words FaultTest::presentLeftovers(std::size_t descriptors) const
{
    Words left;
    const Words open = daemonDescriptors();
    if (open.size() > descriptors)
        left.push_back("more than " + std::to_string(descriptors) + " descriptors: " + text::join(open, " "));
    // A sandbox's mounts last as long as a process or a descriptor holds them.
    for (const auto& target : open)
        if (target.starts_with("mnt:") || target.contains("/workspaces/") || target.contains("seccomp"))
            left.push_back("the descriptor " + target);
    if (must(sys::readFile("/proc/self/mountinfo")).contains(stateFolder()))
        left.emplace_back("a mount");

    const pid_t daemon = daemonPid();
    for (const auto& process : processesOfTheWorld())
        if (process.pid > ::getpid() && process.pid != daemon)
            left.push_back("the process " + process.name);
    for (const auto& parent : ownCgroups())
        for (const auto& name : namesIn(parent))
            if (name.starts_with("paddock-" + digest::sha256(stateFolder()).substr(0, 8)))
                left.push_back("the cgroup " + sys::joinPath(parent, name));
    for (const auto& name : namesIn(stateFolder() + "/scratch"))
        left.push_back("the run's folder " + name);
    for (const auto& name : namesIn(stateFolder() + "/run/keepers"))
        left.push_back("the keeper's socket " + name);
    if (namesIn(stateFolder() + "/workspaces/sandboxes").size() != json({"ls", "--json"}).size())
        left.emplace_back("a workspace without a sandbox, or a sandbox without one");
    return left;
}

Words FaultTest::leftovers(std::size_t descriptors) const
{
    Words left;
    const auto tidy = [&] {
        for (const Process& spare : spareRunners())
            ::kill(spare.pid, SIGKILL);
        left = presentLeftovers(descriptors);
        return left.empty();
    };
    return eventually(tidy) ? Words() : left;
}

} // namespace paddock::test
