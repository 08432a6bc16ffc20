#include "core/isolation/rootfs/machine_mounts.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

/// mountinfo writes a space, tab, newline or backslash as a backslash and three octal digits.
std::string unescapeMountPoint(std::string path)
{
    for (std::size_t at = 0; (at = path.find('\\', at)) != std::string::npos && at + 3 < path.size(); ++at)
        path.replace(at, 4, 1, static_cast<char>(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8)));
    return path;
}

} // namespace

MachineMounts::MachineMounts(std::string emptyFolder) : m_empty(std::move(emptyFolder))
{
    for (const auto& line : text::split(sys::readFile("/proc/self/mountinfo").value_or(""), '\n'))
        if (const auto fields = text::split(line, ' '); fields.size() > 4)
            m_mountPoints.push_back(unescapeMountPoint(fields[4]));
}

bool MachineMounts::hasMountsBeneath(const std::string& folder) const
{
    return std::ranges::any_of(m_mountPoints, [&](const std::string& point) {
        return point != folder && sys::isWithin(point, folder);
    });
}

Result<> MachineMounts::addReadOnly(std::vector<wire::Mount>& steps, const std::string& source,
                                    const std::string& target, Credentials* credentials) const
{
    using enum wire::Mount::Type;
    const mode_t mode = TRY(sys::statAt(AT_FDCWD, source)).st_mode;
    if (S_ISREG(mode)) {
        steps.push_back({BindReadOnly, target, {source}});
    } else if (S_ISLNK(mode)) {
        auto destination = TRY(sys::readLinkAt(AT_FDCWD, source));
        steps.push_back({Link, target, {std::move(destination)}});
    } else if (!S_ISDIR(mode)) {
        return fail(Error::Code::Invalid, source + " is a socket, FIFO or device, which would be a way out");
    } else if (!hasMountsBeneath(source)) {
        TRY(check(::access(source.c_str(), R_OK | X_OK), "reading", source));
        // Without an upper layer, an overlay needs two lower ones.
        const std::string top = credentials ? TRY(credentials->coverFor(source)) : m_empty;
        steps.push_back({Overlay, target, {top, source}});
    } else {
        const auto folder = TRY(sys::openFolder(source));
        const auto entries = TRY(sys::listFolder(folder.get()));
        if (entries.size() > 100)
            return fail(Error::Code::Limit,
                        source + " has other file systems mounted in it, and too many entries to "
                                 "take one by one; name the folders in it instead");
        steps.push_back({.type = Memory, .target = target, .options = "mode=0755,size=1m"});
        for (const auto& entry : entries)
            if (!credentials || !Credentials::isName(entry.name))
                ignore(addReadOnly(steps, sys::joinPath(source, entry.name),
                                   sys::joinPath(target, entry.name), credentials));
        steps.push_back({Seal, target});
    }
    return {};
}

Result<> MachineMounts::addCopyOnWrite(std::vector<wire::Mount>& steps, const std::string& source,
                                       const std::string& target, const std::string& layer) const
{
    if (!sys::isFolder(source))
        return fail(Error::Code::Invalid, source + " is not a folder, and only a folder can be a copy");
    if (hasMountsBeneath(source))
        return fail(Error::Code::Unsupported,
                    source + " has other file systems mounted in it; name the folders in it instead");
    TRY(check(::access(source.c_str(), R_OK | X_OK), "reading", source));
    TRY(sys::makeFolders(layer + "/upper", 0755));
    TRY(sys::makeFolders(layer + "/work"));
    // Unmounting would otherwise wait for the whole disk. The kernel marks such a layer and refuses it the
    // next time; whoever keeps one must know whether the machine has crashed since.
    ::chmod((layer + "/work/work").c_str(), 0700);
    TRY(sys::removeTree(layer + "/work/work/incompat"));
    steps.push_back(
        {wire::Mount::Type::Overlay, target, {source}, layer + "/upper", layer + "/work", "volatile"});
    return {};
}

} // namespace paddock::rootfs
