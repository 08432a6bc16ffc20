#include "core/agents/home_files.h"

#include "core/agents/regular_file.h"
#include "core/sys/process.h"

#include <cstdio>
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

} // namespace

HomeFiles::HomeFiles(const std::vector<launch::Mount>& mounts, std::string home)
    : m_home(std::move(home)), m_realHome(sys::realPath(m_home).value_or(m_home))
{
    for (const auto& mount : mounts)
        if (mount.type == launch::Mount::Type::BindWritable)
            m_backings[mount.target] = mount.sources.front();
}

std::string HomeFiles::real(const std::string& path) const
{
    return sys::isWithin(path, m_home) ? m_realHome + path.substr(m_home.size()) : path;
}

std::string HomeFiles::backing() const
{
    return sys::valueOf(m_backings, m_realHome);
}

Result<sys::UniqueFd> HomeFiles::openFolder(const std::string& path, Missing missing) const
{
    if (const auto found = m_backings.find(real(path)); found != m_backings.end())
        return sys::openAt(AT_FDCWD, found->second, O_PATH | O_DIRECTORY);
    if (path.size() < 2)
        return fail(Error::Code::NotFound, "it would lie outside the sandbox's home");
    const auto parent = TRY(openFolder(sys::parentPath(path), missing));
    const std::string name = sys::baseName(path);
    if (missing == Missing::Make) {
        if (const auto status = sys::statAt(parent.get(), name); status && !S_ISDIR(status->st_mode))
            moveAside(parent.get(), name);
        ::mkdirat(parent.get(), name.c_str(), 0700);
    }
    auto folder = TRY(sys::openBeneath(parent.get(), name, O_PATH | O_DIRECTORY));
    if (const auto status = sys::statAt(folder.get()); status && (status->st_mode & S_IRWXU) != S_IRWXU)
        ::chmod(sys::fdPath(folder.get()).c_str(), (status->st_mode & 07777) | S_IRWXU);
    return folder;
}

bool HomeFiles::hasFile(const std::string& path) const
{
    const auto folder = openFolder(sys::parentPath(path), Missing::Fail);
    if (!folder)
        return false;
    const auto status = sys::statAt(folder->get(), sys::baseName(path));
    return status && S_ISREG(status->st_mode);
}

Result<std::string> HomeFiles::read(const std::string& path, std::size_t limit) const
{
    if (!hasFile(path))
        return fail(Error::Code::NotFound, "there is no such file");
    const auto folder = TRY(openFolder(sys::parentPath(path), Missing::Fail));
    const auto file =
        TRY(sys::openBeneath(folder.get(), sys::baseName(path), O_RDONLY | O_NONBLOCK | O_NOCTTY));
    return readRegular(file.get(), path, limit);
}

Result<> HomeFiles::write(const std::string& path, std::string_view content, mode_t mode) const
{
    const auto folder = TRY(openFolder(sys::parentPath(path), Missing::Make));
    const std::string name = sys::baseName(path);
    if (const auto status = sys::statAt(folder.get(), name); status && S_ISDIR(status->st_mode))
        moveAside(folder.get(), name);
    const std::string draft = ".paddock-" + sys::randomHex(8);
    const auto file = TRY(sys::openBeneath(folder.get(), draft, O_WRONLY | O_CREAT | O_EXCL, mode));
    auto written = sys::writeAll(file.get(), content);
    if (written)
        written = check(::renameat(folder.get(), draft.c_str(), folder.get(), name.c_str()), "writing", path);
    if (!written)
        ::unlinkat(folder.get(), draft.c_str(), 0);
    return written;
}

void HomeFiles::setAside(const std::string& path) const
{
    if (const auto folder = openFolder(sys::parentPath(path), Missing::Fail))
        moveAside(folder->get(), sys::baseName(path));
}

void HomeFiles::remove(const std::string& path) const
{
    int flags = 0;
    for (std::string next = path; !m_backings.contains(real(next)); next = sys::parentPath(next)) {
        const auto folder = openFolder(sys::parentPath(next), Missing::Fail);
        if (!folder || ::unlinkat(folder->get(), sys::baseName(next).c_str(), flags) != 0)
            return;
        flags = AT_REMOVEDIR;
    }
}

} // namespace paddock::agents
