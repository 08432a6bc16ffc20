#include "core/files/tree/stage.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/bytes.h"

#include <cstdio>
#include <ranges>
#include <unistd.h>

namespace paddock::journal {
namespace {

/// Exists from when everything is staged until the clearing begins.
constexpr const char* readyMark = "ready";

Error changedMeanwhile(const std::string& path)
{
    return {Error::Code::Conflict,
            text::visible(path) + " changed at that very moment, so nothing was written"};
}

Result<> about(const Step& step, Result<> result)
{
    if (result || result.error().code() == Error::Code::Conflict)
        return result;
    const int errnum = result.error().errnum();
    if (errnum == EEXIST || errnum == ENOTEMPTY || tree::isAbsence(result.error()))
        return fail(changedMeanwhile(step.path));
    return fail(errnum ? Error::system(errnum, "writing", text::visible(step.path)) : result.error());
}

} // namespace

Result<> setPermissions(int folder, std::uint32_t mode)
{
    const auto now = TRY(sys::statAt(folder)).st_mode;
    if ((now & 0777) == (mode & 0777))
        return {};
    return check(::fchmod(folder, (now & 07000) | (mode & 0777)), "setting a folder's mode");
}

std::string Stage::staged(const char* side, const Step& step) const
{
    return m_name + '/' + side + '-' + std::to_string(&step - m_steps.data());
}

Result<std::uint32_t> Stage::modeOf(const std::string& path)
{
    const auto status = m_root.stat(path);
    if (!status && !tree::isAbsence(status.error()))
        return fail(status.error());
    return status ? plainMode(status->st_mode) : 0;
}

Result<bool> holds(tree::Root& root, const std::string& path, const State& state)
{
    const auto status = root.stat(path);
    if (!status && !tree::isAbsence(status.error()))
        return fail(status.error());
    if (!status || plainMode(status->st_mode) != state.mode ||
        static_cast<std::uint64_t>(status->st_size) != state.size)
        return false;
    if (S_ISLNK(state.mode))
        return digest::sha256(TRY(root.readLink(path))) == state.blob;
    const auto file = TRY(root.openFile(path));
    return TRY(hashFile(file.get())) == state.blob;
}

/// Never replaces anything.
Result<> Stage::move(const std::string& from, const std::string& to)
{
    const auto fromDir = TRY(sys::duplicate(TRY(m_root.folder(sys::parentPath(from)))));
    const int toDir = TRY(m_root.folder(sys::parentPath(to)));
    const auto fromName = sys::baseName(from);
    const auto toName = sys::baseName(to);
    if (::renameat2(fromDir.get(), fromName.c_str(), toDir, toName.c_str(), RENAME_NOREPLACE) == 0)
        return {};
    if (errno != EINVAL)
        return failErrno("moving", from);
    // NFS and some FUSE file systems lack the flag.
    if (sys::statAt(toDir, toName))
        return fail(Error::system(EEXIST, "moving", from));
    return check(::renameat(fromDir.get(), fromName.c_str(), toDir, toName.c_str()), "moving", from);
}

Result<> Stage::moveAside(const Step& step)
{
    // Checked after the move, when no editor can open it by its name any more.
    TRY(move(step.path, staged("old", step)));
    if (!TRY(holds(m_root, staged("old", step), step.before)))
        return fail(changedMeanwhile(step.path));
    return {};
}

Result<> Stage::makeFolder(const std::string& path)
{
    const int parent = TRY(m_root.folder(sys::parentPath(path)));
    return check(::mkdirat(parent, sys::baseName(path).c_str(), 0700), "making", path);
}

Result<> Stage::removeFolder(const std::string& path)
{
    m_root.forget();
    const int parent = TRY(m_root.folder(sys::parentPath(path)));
    return check(::unlinkat(parent, sys::baseName(path).c_str(), AT_REMOVEDIR), "removing", path);
}

Result<> Stage::setFolderMode(const std::string& path, std::uint32_t mode)
{
    return setPermissions(TRY(m_root.folder(path)), mode);
}

Result<> Stage::syncFolders()
{
    std::set<std::string> folders;
    for (const auto& step : m_steps)
        folders.insert(sys::parentPath(step.path));
    if (folders.size() > 64)
        return check(::syncfs(m_root.fd()), "syncing");
    for (const auto& path : folders) {
        if (const auto folder = m_root.folder(path))
            TRY(check(::fsync(*folder), "syncing"));
        else if (!tree::isAbsence(folder.error()))
            return check(::syncfs(m_root.fd()), "syncing");
    }
    return {};
}

Result<> Stage::prepare(const Blobs& blobs)
{
    TRY(check(::mkdirat(m_root.fd(), m_name.c_str(), 0700), "writing into the project"));
    const auto dir = TRY(sys::duplicate(TRY(m_root.folder(m_name))));
    std::vector<std::string> names;
    for (const auto& step : m_steps) {
        if (!hasContent(step.after))
            continue;
        const auto& name = names.emplace_back(sys::baseName(staged("new", step)));
        if (const auto made = blobs.materialise(step.after, dir.get(), name); !made)
            return fail(made.error().during("writing", text::visible(step.path)));
        // A replaced file keeps its owner and group, as far as this user may give them.
        if (const auto old = m_root.stat(step.path))
            std::ignore = ::fchownat(dir.get(), name.c_str(), old->st_uid, old->st_gid, AT_SYMLINK_NOFOLLOW);
    }
    TRY(syncFiles(dir.get(), names));
    TRY(sys::writeFileAt(dir.get(), readyMark, ""));
    TRY(check(::fsync(dir.get()), "syncing"));
    return check(::fsync(m_root.fd()), "syncing");
}

Result<> Stage::apply()
{
    for (const auto& step : m_steps)
        if (S_ISDIR(step.before.mode))
            TRY(about(step, setFolderMode(step.path, step.before.mode | 0700)));
    for (const auto& step : std::views::reverse(m_steps)) {
        if (S_ISDIR(step.before.mode) && !S_ISDIR(step.after.mode))
            TRY(about(step, removeFolder(step.path)));
        else if (hasContent(step.before) && !hasContent(step.after))
            TRY(about(step, moveAside(step)));
    }
    for (const auto& step : m_steps) {
        if (S_ISDIR(step.after.mode) && !S_ISDIR(step.before.mode))
            TRY(about(step, makeFolder(step.path)));
        if (hasContent(step.after) && hasContent(step.before))
            TRY(about(step, moveAside(step)));
        if (hasContent(step.after))
            TRY(about(step, move(staged("new", step), step.path)));
    }
    for (const auto& step : std::views::reverse(m_steps))
        if (S_ISDIR(step.after.mode))
            TRY(about(step, setFolderMode(step.path, step.after.mode)));
    return syncFolders();
}

/// What the user has changed or added since a crash stays where it is.
Result<> Stage::withdraw(const Step& step)
{
    if (hasContent(step.after) && TRY(modeOf(staged("new", step))) == 0) {
        const auto ours = holds(m_root, step.path, step.after);
        // Nobody can have edited a file that its owner cannot even read.
        if (!ours && (ours.error().errnum() != EACCES || step.after.mode & 0600))
            return fail(ours.error());
        if (ours.value_or(true))
            return move(step.path, staged("new", step));
    }
    if (S_ISDIR(step.after.mode) && !S_ISDIR(step.before.mode) && S_ISDIR(TRY(modeOf(step.path))))
        if (auto removed = removeFolder(step.path); !removed && removed.error().errnum() != ENOTEMPTY)
            return removed;
    return {};
}

Result<> Stage::restore(const Step& step)
{
    const auto now = TRY(modeOf(step.path));
    if (S_ISDIR(step.before.mode) && now == 0)
        if (auto made = makeFolder(step.path); !made && !tree::isAbsence(made.error()))
            return made;
    if (!hasContent(step.before) || TRY(modeOf(staged("old", step))) == 0)
        return {};

    // If the user has taken its place or removed its folder, the old file goes to the nearest free name.
    auto target = step.path;
    while (target.contains('/') && !S_ISDIR(TRY(modeOf(sys::parentPath(target)))))
        target[target.rfind('/')] = '_';
    while (TRY(modeOf(target)) != 0)
        target += ".orig";
    return move(staged("old", step), target);
}

Result<> Stage::takeBack()
{
    if (TRY(modeOf(m_name + '/' + readyMark)) == 0)
        return {};
    for (const auto& step : m_steps) {
        const auto now = TRY(modeOf(step.path));
        if (!S_ISDIR(now) || (now & 0700) == 0700)
            continue;
        // By name, since there may be nobody at start-up to open a folder of mode 000.
        const int parent = TRY(m_root.folder(sys::parentPath(step.path)));
        const auto bits = TRY(m_root.stat(step.path)).st_mode & 07777;
        TRY(check(::fchmodat(parent, sys::baseName(step.path).c_str(), bits | 0700, AT_SYMLINK_NOFOLLOW),
                  "opening", step.path));
    }
    for (const auto& step : std::views::reverse(m_steps))
        TRY(withdraw(step));
    for (const auto& step : m_steps)
        TRY(restore(step));
    for (const auto& step : std::views::reverse(m_steps))
        if (S_ISDIR(step.before.mode) && S_ISDIR(TRY(modeOf(step.path))))
            TRY(setFolderMode(step.path, step.before.mode));
    return syncFolders();
}

Result<> Stage::clear()
{
    if (TRY(modeOf(m_name)) == 0)
        return {};
    const int dir = TRY(m_root.folder(m_name));
    // The mark goes first: with it, a missing "new-N" would mean that the step had been applied.
    if (::unlinkat(dir, readyMark, 0) < 0 && errno != ENOENT)
        return failErrno("clearing", m_name);
    TRY(check(::fsync(dir), "syncing"));
    for (const auto& entry : TRY(sys::listFolder(dir)))
        TRY(check(::unlinkat(dir, entry.name.c_str(), 0), "clearing", m_name));
    return removeFolder(m_name);
}

} // namespace paddock::journal
