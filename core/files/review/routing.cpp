#include "core/files/review/routing.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/review/repository.h"

#include <algorithm>
#include <filesystem>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/vfs.h>

namespace paddock::review {
namespace {

std::string normalPath(const std::string& path)
{
    auto normal = std::filesystem::path(path).lexically_normal().string();
    if (normal.size() > 1 && normal.ends_with('/'))
        normal.pop_back();
    return normal;
}

bool isAboveProject(const std::string& normal)
{
    return normal.starts_with("..") &&
           std::ranges::all_of(text::split(normal, '/'),
                               [](const std::string& name) { return name == ".."; });
}

/// Empty unless the path is a sibling, lies in it, or is a folder around it.
std::string pathIn(const Context& repository, const std::string& normal)
{
    const auto& prefix = repository.prefix;
    if (prefix.empty() || normal.empty())
        return {};
    if (sys::isWithin(prefix, normal) || isAboveProject(normal))
        return ".";
    return sys::isWithin(normal, prefix) ? normal.substr(prefix.size() + 1) : "";
}

} // namespace

Result<std::vector<Review*>> repositoriesOf(Review& review)
{
    auto all = TRY(review.context().siblings());
    all.insert(all.begin(), &review);
    return all;
}

Result<Routed> route(Review& review, const std::string& path)
{
    for (auto* each : TRY(repositoriesOf(review)))
        if (auto inside = pathIn(each->context(), normalPath(path)); !inside.empty())
            return Routed{each, std::move(inside)};
    return Routed{&review, path};
}

Result<std::vector<Share>> divide(Review& review, const Selection& selection)
{
    std::vector<Share> shares;
    for (auto* each : TRY(repositoriesOf(review)))
        shares.push_back({each, {}});
    if (!selection.files && selection.hunks.empty())
        return shares;

    for (auto& share : shares)
        share.selection.files.emplace();
    for (const auto& file : selection.files.value_or(std::vector<FileChoice>())) {
        const auto normal = normalPath(file.path);
        bool isTaken = false;
        for (auto& share : shares) {
            if (auto inside = pathIn(share.review->context(), normal); !inside.empty()) {
                share.selection.files->push_back({std::move(inside), file.version});
                isTaken = true;
            }
        }
        if (!isTaken || isAboveProject(normal))
            shares.front().selection.files->push_back(isTaken ? FileChoice{"."} : file);
    }
    auto& unclaimed = shares.front().selection.hunks = selection.hunks;
    for (std::size_t at = 1; at < shares.size() && !unclaimed.empty(); ++at)
        for (const auto found = TRY(Repository(*shares[at].review).changes());
             const auto& change : found.changes)
            for (const auto& hunk : change.hunks)
                if (std::erase(unclaimed, hunk.id) > 0)
                    shares[at].selection.hunks.push_back(hunk.id);
    const auto isEmpty = [](const Share& share) {
        return share.selection.files->empty() && share.selection.hunks.empty();
    };
    if (std::ranges::all_of(shares, isEmpty))
        shares.resize(1);
    else
        std::erase_if(shares, isEmpty);
    return shares;
}

Resolutions resolutionsIn(const Context& repository, const Resolutions& resolutions)
{
    Resolutions own = repository.prefix.empty() ? resolutions : Resolutions();
    if (const auto all = resolutions.find("."); all != resolutions.end())
        own.insert(*all);
    // A narrower folder sorts later, and so wins.
    for (const auto& [path, resolution] : resolutions) {
        if (const auto inside = pathIn(repository, normalPath(path)); !inside.empty())
            own[inside] = resolution;
        else if (isAboveProject(normalPath(path)))
            own.emplace(".", resolution);
    }
    return own;
}

Result<std::shared_ptr<const Access>> accessTo(const Context& repository, const Access& toProject)
{
    struct Opened : Access {
        explicit Opened(const Access& like) : Access(like) {}
        sys::UniqueFd held;
    };
    auto access = std::make_shared<Opened>(toProject);
    if (!repository.leader)
        return access;
    if (toProject.run)
        access->run = [run = toProject.run,
                       top = repository.workspace.project](std::vector<std::string> argv) {
            argv.insert(argv.begin(), {"sh", "-c", R"(cd "$0" && exec "$@")", top});
            return run(argv);
        };
    if (toProject.mounted < 0)
        return access;

    // The sandbox may have moved a folder on the way, and once it has ended ".." leads nowhere.
    auto folder =
        sys::openResolved(toProject.mounted, repository.prefix, O_PATH | O_DIRECTORY, RESOLVE_NO_SYMLINKS);
    struct statfs fileSystem{};
    struct statx place{};
    if (!folder || ::fstatfs(folder->get(), &fileSystem) < 0 || fileSystem.f_type != OVERLAYFS_SUPER_MAGIC ||
        ::statx(folder->get(), "", AT_EMPTY_PATH, 0, &place) < 0 ||
        (place.stx_attributes & STATX_ATTR_MOUNT_ROOT) == 0)
        return fail(Error::Code::State, "the sandbox no longer has " + text::visible(repository.prefix) +
                                            " in its place; stop it and try again");
    access->held = std::move(*folder);
    access->mounted = access->held.get();
    return access;
}

Result<std::vector<Share>> withAccess(std::vector<Share> shares, const Access& toProject)
{
    for (auto& share : shares)
        share.access = TRY(accessTo(share.review->context(), toProject));
    return shares;
}

void addPaths(std::vector<std::string>& all, const Context& repository, const std::vector<std::string>& paths)
{
    for (const auto& path : paths)
        all.push_back(sys::joinPath(repository.prefix, path));
}

void addNotes(std::vector<std::string>& all, const Context& repository, const std::vector<std::string>& notes)
{
    for (const auto& note : notes)
        all.push_back(repository.prefix.empty() ? note
                                                : "In " + text::visible(repository.prefix) + ": " + note);
}

void addOutcome(Exported& all, const Context& repository, const Exported& outcome)
{
    addPaths(all.exported, repository, outcome.exported);
    addPaths(all.merged, repository, outcome.merged);
    addPaths(all.deleted, repository, outcome.deleted);
    for (const auto& [path, reason] : outcome.left)
        all.left.push_back({sys::joinPath(repository.prefix, path), reason});
}

} // namespace paddock::review
