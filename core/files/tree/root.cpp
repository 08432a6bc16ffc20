#include "core/files/tree/root.h"

#include <algorithm>
#include <array>
#include <climits>
#include <sys/xattr.h>

namespace paddock::tree {

Result<Root> Root::at(const std::string& path, LockedFiles* locked)
{
    auto folder = sys::openFolder(path);
    if (!folder && folder.error().errnum() == EACCES && locked) {
        const auto parent = TRY(sys::openFolder(sys::parentPath(path)));
        folder = locked->open(parent.get(), sys::baseName(path), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    }
    return Root(TRY(std::move(folder)), locked);
}

Result<sys::UniqueFd> Root::openName(int dir, const std::string& name, int flags)
{
    auto file = sys::openAt(dir, name, flags | O_NOFOLLOW);
    if (!file && file.error().errnum() == EACCES && m_locked)
        return m_locked->open(dir, name, flags | O_NOFOLLOW);
    return file;
}

Result<int> Root::folder(const std::string& path)
{
    if (path.empty())
        return m_root.get();
    if (m_last && path == m_lastPath)
        return m_last.get();
    if (!isPlainPath(path))
        return fail(Error::Code::Invalid, path + " is not a path inside the project");

    const bool below = m_last && isBeneath(path, m_lastPath);
    int from = below ? m_last.get() : m_root.get();
    auto rest = std::string_view(path).substr(below ? m_lastPath.size() + 1 : 0);
    sys::UniqueFd reached;
    for (bool singly = false; !rest.empty();) {
        auto step = rest.substr(0, singly ? rest.find('/') : rest.size());
        if (step.size() >= PATH_MAX)
            step = step.substr(0, step.rfind('/', PATH_MAX - 1));
        auto next = singly ? openName(from, std::string(step), O_RDONLY | O_DIRECTORY)
                           : sys::openBeneath(from, std::string(step), O_RDONLY | O_DIRECTORY);
        if (!next && next.error().errnum() == EACCES && !singly) {
            singly = true;
            continue;
        }
        reached = TRY(std::move(next));
        from = reached.get();
        rest.remove_prefix(std::min(step.size() + 1, rest.size()));
    }
    m_last = std::move(reached);
    m_lastPath = path;
    return m_last.get();
}

Result<struct stat> Root::stat(const std::string& path)
{
    const int dir = TRY(folder(sys::parentPath(path)));
    const auto name = sys::baseName(path);
    auto status = sys::statAt(dir, name);
    if (!status && status.error().errnum() == EACCES)
        return sys::statAt(TRY(openName(dir, name, O_PATH)).get());
    return status;
}

Result<sys::UniqueFd> Root::openFile(const std::string& path)
{
    const int dir = TRY(folder(sys::parentPath(path)));
    auto file = TRY(openName(dir, sys::baseName(path), O_RDONLY | O_NONBLOCK | O_NOCTTY));
    if (!S_ISREG(TRY(sys::statAt(file.get())).st_mode))
        return fail(Error::system(ENOENT, "opening", path));
    return file;
}

Result<std::string> Root::readLink(const std::string& path)
{
    const int dir = TRY(folder(sys::parentPath(path)));
    return sys::readLinkAt(TRY(openName(dir, sys::baseName(path), O_PATH)).get(), "");
}

Result<std::string> Root::attribute(const std::string& path, const std::string& name)
{
    const int dir = TRY(folder(path));
    std::array<char, 64> value;
    const auto size = ::fgetxattr(dir, name.c_str(), value.data(), value.size());
    if (size >= 0)
        return std::string(value.data(), size);
    if (errno == ENODATA || errno == ENOTSUP)
        return std::string();
    if (errno == EACCES && m_locked)
        return m_locked->readAttribute(dir, name);
    return failErrno("examining", path);
}

bool isAbsence(const Error& error)
{
    return error.errnum() == ENOENT || error.errnum() == ENOTDIR || error.errnum() == ELOOP ||
           error.errnum() == ENAMETOOLONG;
}

bool isPlainPath(std::string_view path)
{
    for (std::size_t at = 0; at <= path.size();) {
        const auto part = path.substr(at, path.find('/', at) - at);
        if (part.empty() || part == "." || part == "..")
            return false;
        at += part.size() + 1;
    }
    return !path.contains('\0');
}

bool PathOrder::operator()(std::string_view left, std::string_view right) const
{
    const auto [a, b] = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
    if (a == left.end() || b == right.end())
        return b != right.end();
    return *a == '/' || (*b != '/' && static_cast<unsigned char>(*a) < static_cast<unsigned char>(*b));
}

bool isBeneath(std::string_view path, std::string_view folder)
{
    return path.size() > folder.size() &&
           (folder.empty() || (path[folder.size()] == '/' && path.starts_with(folder)));
}

} // namespace paddock::tree
