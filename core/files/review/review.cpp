#include "core/files/review/review.h"
#include "core/files/review/branches.h"
#include "core/files/review/repository.h"
#include "core/files/review/together.h"

#include <algorithm>

namespace paddock::review {
namespace {

/// Gives `take` what `read` finds in each repository.
template <typename Read, typename Take>
Result<> gather(Review& review, Read read, Take take)
{
    for (auto* each : TRY(repositoriesOf(review))) {
        Repository repository(*each);
        take(TRY(about(each->context(), std::invoke(read, repository))), each->context());
    }
    return {};
}

Change shownChange(const std::string& prefix, Change change)
{
    for (auto* path : {&change.path, &change.oldPath})
        if (!prefix.empty() && !path->empty())
            *path = sys::joinPath(prefix, *path);
    return change;
}

/// Those of the last export, unless the oldest part of it has made room for later ones.
Result<std::vector<Share>> sharesToUndo(Review& review)
{
    auto shares = TRY(sharesOfLast(review, timeOfLastExport));
    const auto& exports = shares.front().review->context().ledger.exports;
    if (exports.empty() || exports.back().repositories > shares.size())
        shares.clear();
    return shares;
}

} // namespace

Review::Review(workspace::Workspace workspace, std::shared_ptr<workspace::LockedFiles> lockedFiles)
    : m_context(std::make_unique<Context>(std::move(workspace), std::move(lockedFiles)))
{}

Review::~Review() = default;

const std::vector<Conflict>& Review::conflicts() const
{
    return m_context->conflicts;
}

Result<std::string> Review::destination()
{
    TRY(m_context->prepare());
    return m_context->ledger.destination;
}

Result<> Review::setDestination(const std::string& branch)
{
    bool isKnown = false;
    for (auto* each : TRY(repositoriesOf(*this))) {
        TRY(each->context().prepare());
        if (branch.empty() || !lastCommitOn(each->context().ledger, branch).empty()) {
            TRY(about(each->context(), Repository(*each).setDestination(branch)));
            isKnown = true;
        }
    }
    return isKnown ? Result<>() : Repository(*this).setDestination(branch);
}

Result<std::uint64_t> Review::fingerprint()
{
    std::uint64_t print = 0;
    TRY(gather(*this, &Repository::fingerprint,
               [&](std::uint64_t own, const Context&) { print = print * 0x9e3779b97f4a7c15 + own; }));
    return print;
}

Result<std::size_t> Review::countChanges()
{
    std::size_t count = 0;
    TRY(gather(*this, &Repository::countChanges, [&](std::size_t own, const Context&) { count += own; }));
    return count;
}

Result<std::pair<std::int64_t, std::int64_t>> Review::countLines()
{
    std::pair<std::int64_t, std::int64_t> lines;
    TRY(gather(*this, &Repository::countLines, [&](const auto& own, const Context&) {
        lines.first += own.first;
        lines.second += own.second;
    }));
    return lines;
}

Result<Work> Review::work()
{
    Work all;
    TRY(gather(*this, &Repository::work, [&](const Work& own, const Context& repository) {
        addPaths(all.paths, repository, own.paths);
        if (all.lostBranch.empty() && !own.lostBranch.empty())
            all.lostBranch = own.lostBranch + (repository.prefix.empty() ? "" : " in " + repository.prefix);
        all.hasUnreadable = all.hasUnreadable || own.hasUnreadable;
        all.hasOtherChanges = all.hasOtherChanges || own.hasOtherChanges;
        all.fingerprint = all.fingerprint * 31 + own.fingerprint;
    }));
    return all;
}

Result<Changes> Review::changes()
{
    if (m_context->prefix.empty() && TRY(m_context->siblings()).empty())
        return Repository(*this).changes();
    const auto undoable = TRY(sharesToUndo(*this));
    const auto discarded = TRY(sharesOfLast(*this, timeOfLastDiscard));
    Changes all;
    TRY(gather(*this, &Repository::changes, [&](Changes own, const Context& repository) {
        const auto isThis = [&](const Share& share) { return &share.review->context() == &repository; };
        if (all.destination.empty() && (!repository.leader || !own.changes.empty()))
            all.destination = own.destination;
        for (auto& change : own.changes)
            all.changes.push_back(shownChange(repository.prefix, std::move(change)));
        addNotes(all.notes, repository, own.notes);
        if (own.undo && std::ranges::any_of(undoable, isThis)) {
            if (!all.undo)
                all.undo = {own.undo->time, {}, own.undo->branch};
            addPaths(all.undo->paths, repository, own.undo->paths);
        }
        if (std::ranges::any_of(discarded, isThis))
            addPaths(all.discarded, repository, own.discarded);
        if (all.branch.empty())
            all.branch = own.branch;
    }));
    std::ranges::sort(all.changes, {}, &Change::path);
    return all;
}

Result<> Review::markShown(const std::vector<Change>& changes)
{
    for (auto* each : TRY(repositoriesOf(*this))) {
        const auto& prefix = each->context().prefix;
        std::vector<Change> own;
        for (const auto& change : changes)
            if (prefix.empty() ? !change.path.starts_with("../") : sys::isWithin(change.path, prefix))
                own.push_back({.path = change.path.substr(prefix.empty() ? 0 : prefix.size() + 1),
                               .version = change.version});
        TRY(Repository(*each).markShown(own));
    }
    return {};
}

Result<Change> Review::file(const std::string& path)
{
    const auto [owner, inside] = TRY(route(*this, path));
    return shownChange(owner->context().prefix,
                       TRY(about(owner->context(), Repository(*owner).file(inside))));
}

Result<std::string> Review::content(const std::string& path, Side side, const std::string& version)
{
    const auto [owner, inside] = TRY(route(*this, path));
    return about(owner->context(), Repository(*owner).content(inside, side, version));
}

Result<Written> Review::writtenAt(const std::string& path)
{
    const auto [owner, inside] = TRY(route(*this, path));
    return about(owner->context(), Repository(*owner).writtenAt(inside));
}

Result<std::string> Review::patch(std::vector<LeftOut>* tooLarge)
{
    std::string all;
    Exported outcome;
    for (auto* each : TRY(repositoriesOf(*this))) {
        Exported own;
        all += TRY(about(each->context(), Repository(*each).patch(&own.left)));
        addOutcome(outcome, each->context(), own);
    }
    if (tooLarge)
        *tooLarge = std::move(outcome.left);
    return all;
}

Result<std::string> Review::patch(const Selection& selection, Exported& chosen)
{
    std::string all;
    chosen = {};
    for (const auto& share : TRY(divide(*this, selection))) {
        Exported own;
        all += TRY(about(share.review->context(), Repository(*share.review).patch(share.selection, own)));
        addOutcome(chosen, share.review->context(), own);
    }
    return all;
}

Result<std::string> Review::finalPatch()
{
    std::string all;
    TRY(gather(*this, &Repository::finalPatch, [&](const std::string& own, const Context&) { all += own; }));
    return all;
}

Result<Exported> Review::exportChanges(const ExportRequest& request)
{
    const auto shares = TRY(divide(*this, request.selection));
    Exported all;
    const auto exportShare = [&](const Share& share) -> Result<> {
        const auto& context = share.review->context();
        Repository repository(*share.review);
        if (!request.folder.empty() && share.review != shares.front().review) {
            for (const auto& path : TRY(repository.work()).paths)
                all.left.push_back({sys::joinPath(context.prefix, path),
                                    "It is in another repository, which needs a folder of its own."});
            return {};
        }
        auto own = request;
        own.selection = share.selection;
        own.resolutions = resolutionsIn(context, request.resolutions);
        addOutcome(all, context, TRY(repository.exportChanges(own)));
        return {};
    };
    TRY(changeTogether(*this, shares, Turn::Throughout, exportShare));
    return all;
}

Result<std::vector<std::string>> Review::undo(const sys::Environment& environment)
{
    const auto shares = TRY(sharesToUndo(*this));
    if (shares.empty())
        return fail(Error::Code::State, "there is no export to take back");
    std::vector<std::string> paths;
    TRY(changeTogether(*this, shares, Turn::Throughout, [&](const Share& share) -> Result<> {
        addPaths(paths, share.review->context(), TRY(Repository(*share.review).undo(environment)));
        return {};
    }));
    return paths;
}

} // namespace paddock::review
