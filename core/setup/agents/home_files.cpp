#include "core/setup/agents/home_files.h"

#include "core/base/sys/process.h"
#include "core/setup/agents/regular_file.h"

#include <algorithm>
#include <cstdio>
#include <linux/openat2.h>
#include <unistd.h>

namespace paddock::agents {
namespace {

void moveAside(int folder, const std::string& name)
{
    const auto status = sys::statAt(folder, name);
    if (status && (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode)))
        ::renameat(folder, name.c_str(), folder, (name + ".moved-" + sys::randomHex(4)).c_str());
    else
        ::unlinkat(folder, name.c_str(), 0);
}

/// EXDEV if something is mounted there.
Result<sys::UniqueFd> openInMount(int folder, const std::string& name, int flags)
{
    return sys::openResolved(folder, name, flags, RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
}

bool isCovered(const Result<sys::UniqueFd>& opened)
{
    return !opened && opened.error().errnum() == EXDEV;
}

} // namespace

HomeFiles::HomeFiles(int root, const std::vector<wire::Mount>& mounts, const rootfs::HomeLayout& layout)
    : m_layout(layout)
{
    for (const auto& mount : mounts) {
        std::erase_if(m_tops, [&](const auto& top) { return sys::isWithin(top.first, mount.target); });
        const bool isPart = std::ranges::any_of(layout.parts, [&](const rootfs::HomePart& part) {
            return part.machine.empty() && mount.upper == sys::joinPath(layout.own, part.name);
        });
        if (isPart || mount.type == wire::Mount::Type::BindWritable)
            if (auto top = sys::openBeneath(root, '.' + mount.target, O_PATH | O_DIRECTORY))
                m_tops[mount.target] = std::make_shared<sys::UniqueFd>(std::move(*top));
    }
}

std::string HomeFiles::real(const std::string& path) const
{
    const std::string& named = m_layout.namedHome;
    return sys::isWithin(path, named) ? m_layout.home + path.substr(named.size()) : path;
}

Result<sys::UniqueFd> HomeFiles::openFolder(const std::string& path, Way way) const
{
    if (const auto found = m_tops.find(real(path)); found != m_tops.end())
        return sys::duplicate(found->second->get());
    if (path.size() < 2)
        return fail(Error::Code::NotFound, "it would lie outside the sandbox's home");
    const auto parent = TRY(openFolder(sys::parentPath(path), way));
    const std::string name = sys::baseName(path);
    if (way == Way::Make) {
        if (const auto status = sys::statAt(parent.get(), name); status && !S_ISDIR(status->st_mode))
            moveAside(parent.get(), name);
        ::mkdirat(parent.get(), name.c_str(), 0700);
    }
    auto folder = TRY(openInMount(parent.get(), name, O_PATH | O_DIRECTORY));
    if (way != Way::AsItIs)
        if (const auto status = sys::statAt(folder.get()); status && (status->st_mode & S_IRWXU) != S_IRWXU)
            ::chmod(sys::fdPath(folder.get()).c_str(), (status->st_mode & 07777) | S_IRWXU);
    return folder;
}

Result<sys::UniqueFd> HomeFiles::folder(const std::string& path) const
{
    return openFolder(path, Way::AsItIs);
}

bool HomeFiles::hasFile(const std::string& path) const
{
    const auto parent = openFolder(sys::parentPath(path), Way::Unlock);
    if (!parent)
        return false;
    const auto status = sys::statAt(parent->get(), sys::baseName(path));
    return status && S_ISREG(status->st_mode);
}

Result<std::string> HomeFiles::read(const std::string& path, std::size_t limit) const
{
    const auto parent = TRY(folder(sys::parentPath(path)));
    if (!S_ISREG(TRY(sys::statAt(parent.get(), sys::baseName(path))).st_mode))
        return fail(Error::Code::NotFound, "there is no such file");
    const auto file = TRY(openInMount(parent.get(), sys::baseName(path), O_RDONLY | O_NONBLOCK | O_NOCTTY));
    return readRegular(file.get(), path, limit);
}

bool HomeFiles::isSandboxs(const std::string& path) const
{
    const std::string inside = real(path);
    return std::ranges::any_of(m_layout.parts, [&](const rootfs::HomePart& part) {
        if (!part.machine.empty() || !sys::isWithin(inside, part.target))
            return false;
        const auto top = sys::openFolder(sys::joinPath(m_layout.own, part.name));
        const auto file = top ? sys::openBeneath(top->get(), '.' + inside.substr(part.target.size()),
                                                 O_RDONLY | O_NONBLOCK | O_NOCTTY)
                              : fail(top.error());
        return file && !rootfs::isPlaced(file->get());
    });
}

Result<> HomeFiles::write(const std::string& path, std::string_view content, mode_t mode) const
{
    const auto parent = openFolder(sys::parentPath(path), Way::Make);
    const std::string name = sys::baseName(path);
    if (isCovered(parent) || (parent && isCovered(openInMount(parent->get(), name, O_PATH))))
        return {};
    if (!parent)
        return fail(parent.error());
    const auto status = sys::statAt(parent->get(), name);
    if (status && S_ISDIR(status->st_mode))
        moveAside(parent->get(), name);
    const std::string draft = ".paddock-" + sys::randomHex(8);
    const auto file = TRY(sys::openBeneath(parent->get(), draft, O_WRONLY | O_CREAT | O_EXCL, mode));
    auto written = sys::writeAll(file.get(), content);
    if (!status || !S_ISREG(status->st_mode) || !isSandboxs(path))
        rootfs::markAsPlaced(file.get());
    if (written)
        written =
            check(::renameat(parent->get(), draft.c_str(), parent->get(), name.c_str()), "writing", path);
    if (!written)
        ::unlinkat(parent->get(), draft.c_str(), 0);
    return written;
}

void HomeFiles::setAside(const std::string& path) const
{
    if (const auto parent = openFolder(sys::parentPath(path), Way::Unlock))
        moveAside(parent->get(), sys::baseName(path));
}

void HomeFiles::remove(const std::string& path, Emptied emptied) const
{
    int flags = 0;
    for (std::string next = path; !m_tops.contains(real(next)); next = sys::parentPath(next)) {
        const auto parent = openFolder(sys::parentPath(next), Way::Unlock);
        if (!parent || ::unlinkat(parent->get(), sys::baseName(next).c_str(), flags) != 0 ||
            emptied == Emptied::Stay)
            return;
        flags = AT_REMOVEDIR;
    }
}

} // namespace paddock::agents
