#include "core/journal/direct.h"

#include "core/journal/stage.h"
#include "core/journal/transaction.h"
#include "core/text/bytes.h"
#include "core/tree/copy.h"

#include <algorithm>
#include <cstdio>
#include <dirent.h>
#include <ranges>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::journal {
namespace {

/// Gives every folder on the way a step, so that it is opened up, or made in a layer, like any other.
Result<> addFoldersOnTheWay(Steps& steps,
                            const std::function<Result<std::uint32_t>(const std::string&)>& modeOf)
{
    std::set<std::string> seen;
    for (const auto& step : steps)
        seen.insert(step.path);
    for (std::size_t at = 0, count = steps.size(); at < count; ++at) {
        for (auto path = sys::parentPath(steps[at].path); !path.empty() && seen.insert(path).second;
             path = sys::parentPath(path)) {
            const State state{plainMode(TRY(modeOf(path)))};
            steps.push_back({path, state, state});
        }
    }
    std::ranges::sort(steps, tree::PathOrder(), &Step::path);
    return {};
}

Result<> unlinkIn(tree::Root& root, const std::string& path, int flags)
{
    root.forget();
    const int parent = TRY(root.folder(sys::parentPath(path)));
    return check(::unlinkat(parent, sys::baseName(path).c_str(), flags), "removing", text::visible(path));
}

Result<> mkdirIn(tree::Root& root, const std::string& path)
{
    const int parent = TRY(root.folder(sys::parentPath(path)));
    return check(::mkdirat(parent, sys::baseName(path).c_str(), 0700), "making", text::visible(path));
}

Result<> requireUnchanged(tree::Root& root, const Step& step)
{

    if (hasContent(step.before) ? TRY(holds(root, step.path, step.before)) : !root.stat(step.path))
        return {};
    return fail(Error::Code::Conflict, text::visible(step.path) + " changed at that very moment; try again");
}

Result<> putFile(tree::Root& root, const Step& step, const Blobs& blobs, bool guarded)
{
    // In the top folder, where a review takes no notice of the name.
    const auto temporary = std::string(stagingPrefix) + sys::randomHex(6);
    auto put = [&]() -> Result<> {
        TRY(blobs.materialise(step.after, root.fd(), temporary));
        if (guarded)
            TRY(requireUnchanged(root, step));
        const int parent = TRY(root.folder(sys::parentPath(step.path)));
        return check(::renameat(root.fd(), temporary.c_str(), parent, sys::baseName(step.path).c_str()),
                     "writing", text::visible(step.path));
    }();
    if (!put)
        ::unlinkat(root.fd(), temporary.c_str(), 0);
    return put;
}

Result<> closeFolders(tree::Root& root, const Steps& steps)
{
    for (const auto& step : std::views::reverse(steps))
        if (S_ISDIR(step.after.mode))
            TRY(setPermissions(TRY(root.folder(step.path)), step.after.mode));
    return {};
}

/// Takes a name out of a layer. A folder that is due to go holds only whiteouts by now.
Result<> clearInLayer(tree::Root& top, const std::string& path)
{
    const auto there = top.stat(path);
    if (!there)
        return tree::isAbsence(there.error()) ? Result<>() : fail(there.error());
    if (S_ISDIR(there->st_mode))
        for (const auto& entry : TRY(sys::listFolder(TRY(top.folder(path)))))
            if (entry.type == DT_CHR)
                TRY(unlinkIn(top, sys::joinPath(path, entry.name), 0));
    return unlinkIn(top, path, S_ISDIR(there->st_mode) ? AT_REMOVEDIR : 0);
}

} // namespace

Result<> writeIntoFolder(tree::Root& root, Steps steps, const Blobs& blobs)
{
    TRY(addFoldersOnTheWay(
        steps, [&](const auto& path) -> Result<std::uint32_t> { return TRY(root.stat(path)).st_mode; }));
    for (const auto& step : steps)
        if (S_ISDIR(step.before.mode))
            TRY(setPermissions(TRY(root.folder(step.path)), step.before.mode | 0700));
    for (const auto& step : std::views::reverse(steps)) {
        if (S_ISDIR(step.before.mode) && !S_ISDIR(step.after.mode)) {
            TRY(unlinkIn(root, step.path, AT_REMOVEDIR));
        } else if (hasContent(step.before) && !hasContent(step.after)) {
            TRY(requireUnchanged(root, step));
            TRY(unlinkIn(root, step.path, 0));
        }
    }
    for (const auto& step : steps) {
        if (hasContent(step.after))
            TRY(putFile(root, step, blobs, true));
        else if (S_ISDIR(step.after.mode) && !S_ISDIR(step.before.mode))
            TRY(mkdirIn(root, step.path));
    }
    return closeFolders(root, steps);
}

Result<> writeIntoLayer(const std::vector<std::string>& layers, tree::LockedFiles* locked, Steps steps,
                        const Blobs& blobs)
{
    auto shown = TRY(tree::Tree::ofLayers(layers, locked));
    TRY(addFoldersOnTheWay(
        steps, [&](const auto& path) -> Result<std::uint32_t> { return TRY(shown.find(path)).mode; }));
    auto top = TRY(tree::Root::at(layers.front(), locked));
    for (const auto& step : steps) {
        if (!S_ISDIR(step.before.mode))
            continue;
        if (!top.stat(step.path))
            TRY(mkdirIn(top, step.path));
        TRY(setPermissions(TRY(top.folder(step.path)), step.before.mode | 0700));
    }
    for (const auto& step : std::views::reverse(steps))
        if (step.after.mode == 0 || S_ISDIR(step.before.mode) != S_ISDIR(step.after.mode))
            TRY(clearInLayer(top, step.path));
    for (const auto& step : steps) {
        if (hasContent(step.after)) {
            TRY(putFile(top, step, blobs, false));
        } else if (S_ISDIR(step.after.mode) && !S_ISDIR(step.before.mode)) {
            TRY(mkdirIn(top, step.path));
            const int folder = TRY(top.folder(step.path));
            TRY(check(::fsetxattr(folder, tree::opaqueAttribute, "y", 1, 0), "making",
                      text::visible(step.path)));
        }
    }

    // Only where something shows through: in a folder that is not merged, a whiteout would be listed.
    shown = TRY(tree::Tree::ofLayers(layers, locked));
    for (const auto& step : steps) {
        if (step.after.mode != 0 || TRY(shown.find(step.path)).mode == 0 ||
            !top.folder(sys::parentPath(step.path)))
            continue;
        const int parent = TRY(top.folder(sys::parentPath(step.path)));
        TRY(tree::makeWhiteout(parent, sys::baseName(step.path)));
    }
    return closeFolders(top, steps);
}

} // namespace paddock::journal
