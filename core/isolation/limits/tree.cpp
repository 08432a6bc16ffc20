#include "core/isolation/limits/tree.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/isolation/limits/freezing.h"

#include <algorithm>
#include <unistd.h>

namespace paddock::cgroup {
namespace {

/// The folder of one line of /proc/self/cgroup, or "". `controllers` is empty for v2.
std::string folderOf(const std::vector<std::string>& controllers, const std::string& path,
                     const std::string& mountInfo)
{
    for (const auto& line : text::split(mountInfo, '\n')) {
        const auto fields = text::split(line, ' ');
        const auto dash = std::ranges::find(fields, "-");
        if (fields.end() - dash < 4 || dash[1] != (controllers.empty() ? "cgroup2" : "cgroup") ||
            !sys::isWithin(path, fields[3]))
            continue;
        if (controllers.empty() || std::ranges::count(text::split(dash[3], ','), controllers.front()) > 0)
            return fields[4] + (fields[3] == "/" ? path : path.substr(fields[3].size()));
    }
    return {};
}

/// A v2 cgroup whose children have controllers may hold no process, so the daemon moves into a child.
bool takeOver(const std::string& folder)
{
    const auto lists = [&](const char* file) {
        return sys::readFile(folder + file).value_or("").contains("memory");
    };
    if (!lists("/cgroup.controllers") || ::access((folder + "/cgroup.subtree_control").c_str(), W_OK) < 0)
        return false;
    // Only the machine's root cgroup can be like this, and it needs no change.
    if (lists("/cgroup.subtree_control"))
        return true;
    // The process that forked the daemon may not have left yet.
    const auto members = [&] {
        return text::split(sys::readFile(folder + "/cgroup.procs").value_or(""), '\n').size();
    };
    for (int attempt = 0; members() == 2 && attempt < 50; ++attempt)
        ::usleep(2000);
    if (members() != 1 || !sys::makeFolders(folder + "/daemon", 0755) ||
        !sys::writeFileAt(AT_FDCWD, folder + "/daemon/cgroup.procs", "0"))
        return false;
    for (const char* controller : {"+memory", "+pids", "+cpu"})
        ignore(sys::writeFileAt(AT_FDCWD, folder + "/cgroup.subtree_control", controller));
    return lists("/cgroup.subtree_control");
}

/// It may still hold processes that are dying, or that were left frozen and die once they are thawed.
void removeLeftover(int parent, const std::string& name)
{
    const auto folder = sys::openAt(parent, name, O_RDONLY | O_DIRECTORY);
    if (folder && isFrozen(folder->get()))
        ignore(setFrozen(folder->get(), false));
    for (int attempt = 0;
         ::unlinkat(parent, name.c_str(), AT_REMOVEDIR) < 0 && errno == EBUSY && attempt < 200; ++attempt)
        ::usleep(5000);
}

} // namespace

Tree::Tree(std::string prefix, const std::set<std::string>& inUse) : m_prefix(std::move(prefix))
{
    const std::map<std::string, Controller> known{{"memory", Controller::Memory},
                                                  {"cpu", Controller::Cpu},
                                                  {"cpuacct", Controller::CpuTime},
                                                  {"pids", Controller::Processes},
                                                  {"freezer", Controller::Freezer}};
    const std::string mountInfo = sys::readFile("/proc/self/mountinfo").value_or("");
    for (const auto& line : text::split(sys::readFile("/proc/self/cgroup").value_or(""), '\n')) {
        const auto first = line.find(':');
        const auto second = line.find(':', first + 1);
        const auto names = text::split(line.substr(first + 1, second - first - 1), ',');
        Hierarchy hierarchy{{}, folderOf(names, line.substr(second + 1), mountInfo)};
        if (hierarchy.parent.empty() || ::access(hierarchy.parent.c_str(), W_OK) < 0)
            continue;
        for (const auto& name : names)
            if (known.contains(name))
                hierarchy.controllers.push_back(known.at(name));
        sweep(hierarchy.parent, inUse);
        if (names.empty() && takeOver(hierarchy.parent))
            m_unified = hierarchy.parent;
        else if (!hierarchy.controllers.empty())
            m_hierarchies.push_back(std::move(hierarchy));
    }
}

void Tree::sweep(const std::string& parent, const std::set<std::string>& inUse) const
{
    if (const auto folder = sys::openFolder(parent))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (entry.name.starts_with(m_prefix) && !inUse.contains(sys::joinPath(parent, entry.name)))
                removeLeftover(folder->get(), entry.name);
}

Result<Cgroup> Tree::make() const
{
    const std::string name = m_prefix + sys::randomHex(4);
    const auto makeFolder = [&](const std::string& parent) -> Result<sys::UniqueFd> {
        const std::string path = sys::joinPath(parent, name);
        TRY(check(::mkdir(path.c_str(), 0755), "making the cgroup", path));
        return sys::openFolder(path);
    };
    if (isV2()) {
        auto folder = TRY(makeFolder(m_unified));
        return Cgroup::fromV2(std::move(folder), sys::joinPath(m_unified, name));
    }
    Cgroup group;
    for (const auto& hierarchy : m_hierarchies) {
        auto folder = TRY(makeFolder(hierarchy.parent));
        group.addV1(hierarchy.controllers, std::move(folder), sys::joinPath(hierarchy.parent, name));
    }
    return group;
}

} // namespace paddock::cgroup
