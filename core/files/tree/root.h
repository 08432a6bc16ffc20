#pragma once

#include "core/base/sys/files.h"
#include "core/files/tree/locked_files.h"

namespace paddock::tree {

/// A folder that someone else may be changing, and the way to what lies beneath it: by descriptor,
/// following no link, past PATH_MAX, and through LockedFiles where a mode forbids it.
class Root {
public:
    /// `locked` may be null, and has to outlive this.
    Root(sys::UniqueFd folder, LockedFiles* locked) : m_root(std::move(folder)), m_locked(locked) {}
    static Result<Root> at(const std::string& path, LockedFiles* locked);

    int fd() const { return m_root.get(); }

    /// A folder, open for reading. The descriptor is borrowed, and good until the next call on this Root.
    Result<int> folder(const std::string& path);
    /// The last folder stays open for the next call. Call this after moving or removing one.
    void forget() { m_last.reset(); }

    Result<struct stat> stat(const std::string& path);
    /// A regular file, for reading. Anything else is ENOENT, and a FIFO does not hang the call.
    Result<sys::UniqueFd> openFile(const std::string& path);
    Result<std::string> readLink(const std::string& path);
    /// A folder's attribute, or "".
    Result<std::string> attribute(const std::string& path, const std::string& name);

private:
    Result<sys::UniqueFd> openName(int dir, const std::string& name, int flags);

    sys::UniqueFd m_root;
    LockedFiles* m_locked;
    sys::UniqueFd m_last;
    std::string m_lastPath;
};

/// Whether the error says only that the path is not there, or not by way of folders.
bool isAbsence(const Error& error);

/// Whether the path is relative and has no empty, "." or ".." part.
bool isPlainPath(std::string_view path);

/// Orders paths so that a folder is followed at once by what is in it.
struct PathOrder {
    using is_transparent = void;
    bool operator()(std::string_view left, std::string_view right) const;
};

/// Whether `path` lies beneath `folder`, where "" is the root.
bool isBeneath(std::string_view path, std::string_view folder);

} // namespace paddock::tree
