#include "core/files/tree/direct.h"

#include "core/base/sys/reclaim.h"
#include "core/base/text/bytes.h"
#include "core/files/tree/copy.h"
#include "core/files/tree/intent.h"
#include "core/files/tree/stage.h"

#include "core/files/tree/parent_folders.h"
#include <algorithm>
#include <cstdio>
#include <ranges>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::journal {
namespace {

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

/// For the top folder, where a review takes no notice of it.
std::string temporaryName()
{
    return std::string(stagingPrefix) + sys::randomHex(6);
}

Result<> putFile(tree::Root& root, const Step& step, const Blobs& blobs, const Rewrite& rewrite)
{
    const auto temporary = temporaryName();
    const auto put = [&]() -> Result<bool> {
        TRY(blobs.materialise(step.after, root.fd(), temporary));
        TRY(requireUnchanged(root, step));
        if (rewrite && TRY(rewrite(step)))
            return false;
        const int parent = TRY(root.folder(sys::parentPath(step.path)));
        TRY(check(::renameat(root.fd(), temporary.c_str(), parent, sys::baseName(step.path).c_str()),
                  "writing", text::visible(step.path)));
        return true;
    }();
    if (put.value_or(false))
        return {};
    auto removed = unlinkIn(root, temporary, 0);
    return put ? removed : fail(put.error());
}

Result<> openUpFolder(tree::Root& root, const Step& step)
{
    const int folder = TRY(root.folder(step.path));
    sys::reclaim(folder);
    return setPermissions(folder, step.before.mode | 0700);
}

Result<> closeFolders(tree::Root& root, const Steps& steps)
{
    for (const auto& step : std::views::reverse(steps))
        if (S_ISDIR(step.after.mode))
            TRY(setPermissions(TRY(root.folder(step.path)), step.after.mode));
    return {};
}

/// Makes what stands for `state` in a layer: a file, a link, a folder that hides those below, or a whiteout.
Result<> makeInLayer(tree::Root& top, const std::string& name, const State& state, const Blobs& blobs)
{
    if (hasContent(state))
        return blobs.materialise(state, top.fd(), name);
    if (state.mode == 0)
        return tree::makeWhiteout(top.fd(), name);
    TRY(mkdirIn(top, name));
    const auto folder = TRY(sys::openAt(top.fd(), name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    return check(::fsetxattr(folder.get(), tree::opaqueAttribute, "y", 1, 0), "making a folder");
}

/// In one call, since with the name gone for a moment a kill would leave the layers below showing through.
/// Without `state`, the layer is left with nothing of that name.
Result<> replaceInLayer(const std::string& layer, tree::Root& top, const std::string& path,
                        const State* state, const Blobs& blobs)
{
    const auto temporary = temporaryName();
    const auto name = sys::baseName(path);
    const auto replaced = [&]() -> Result<> {
        top.forget();
        const int parent = TRY(top.folder(sys::parentPath(path)));
        if (!state)
            return check(::renameat(parent, name.c_str(), top.fd(), temporary.c_str()), "removing",
                         text::visible(path));
        TRY(makeInLayer(top, temporary, *state, blobs));
        int status = ::renameat2(top.fd(), temporary.c_str(), parent, name.c_str(), RENAME_EXCHANGE);
        if (status < 0 && errno == ENOENT)
            status = ::renameat(top.fd(), temporary.c_str(), parent, name.c_str());
        return check(status, "writing", text::visible(path));
    }();
    const auto removed = sys::removeTree(sys::joinPath(layer, temporary));
    return replaced ? removed : replaced;
}

} // namespace

Result<> addFoldersOnTheWay(Steps& steps, tree::Tree& tree)
{
    return addParentFolders(
        steps, [&](const auto& path) -> Result<std::uint32_t> { return TRY(tree.find(path)).mode; });
}

Result<> writeIntoFolder(tree::Root& root, Steps steps, const Blobs& blobs, const Rewrite& rewrite)
{
    TRY(addParentFolders(
        steps, [&](const auto& path) -> Result<std::uint32_t> { return TRY(root.stat(path)).st_mode; }));
    sys::reclaim(root.fd());
    for (const auto& step : steps)
        if (S_ISDIR(step.before.mode))
            TRY(openUpFolder(root, step));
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
            TRY(putFile(root, step, blobs, rewrite));
        else if (S_ISDIR(step.after.mode) && !S_ISDIR(step.before.mode))
            TRY(mkdirIn(root, step.path));
    }
    return closeFolders(root, steps);
}

Result<> writeIntoLayer(const std::vector<std::string>& layers, tree::LockedFiles* locked, Steps steps,
                        const Blobs& blobs)
{
    auto shown = TRY(tree::Tree::ofLayers(layers, locked));
    auto below = TRY(tree::Tree::ofLayers({layers.begin() + 1, layers.end()}, locked));
    TRY(addFoldersOnTheWay(steps, shown));
    auto top = TRY(tree::Root::at(layers.front(), locked));
    sys::reclaim(top.fd());
    std::string removedFolder;
    for (const auto& step : steps) {
        if (!removedFolder.empty() && tree::isBeneath(step.path, removedFolder))
            continue;
        if (S_ISDIR(step.before.mode)) {
            const auto there = top.stat(step.path);
            if (!there && !tree::isAbsence(there.error()))
                return fail(there.error());
            if (!there)
                TRY(mkdirIn(top, step.path));
            TRY(openUpFolder(top, step));
            if (S_ISDIR(step.after.mode))
                continue;
            removedFolder = step.path;
        }
        if (step.before.mode == 0 && step.after.mode == 0)
            continue;
        // A whiteout only where something shows through: in a folder that is not merged, it would be listed.
        const bool needsEntry = step.after.mode != 0 || (TRY(shown.showsLower(sys::parentPath(step.path))) &&
                                                         TRY(below.find(step.path)).mode != 0);
        TRY(replaceInLayer(layers.front(), top, step.path, needsEntry ? &step.after : nullptr, blobs));
    }
    return closeFolders(top, steps);
}

} // namespace paddock::journal
