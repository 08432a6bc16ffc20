#include "core/files/review/together.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/words.h"
#include "core/files/tree/folder_lock.h"

#include <algorithm>

namespace paddock::review {
namespace {

class Deferring {
public:
    explicit Deferring(std::vector<Review*> all) : m_all(std::move(all))
    {
        for (auto* each : m_all)
            each->context().defers = true;
    }
    Deferring(const Deferring&) = delete;
    Deferring& operator=(const Deferring&) = delete;
    ~Deferring()
    {
        for (auto* each : m_all) {
            each->context().defers = false;
            if (std::exchange(each->context().deferred, std::nullopt))
                each->context().tidy();
        }
    }

private:
    std::vector<Review*> m_all;
};

/// In one order for everybody, since another sandbox may have these the other way round. Whoever needs a
/// folder that is missing says so.
Result<std::vector<journal::FolderLock>> takeTurns(const std::vector<Review*>& all)
{
    std::set<std::string> folders;
    for (auto* each : all)
        folders.insert(each->context().workspace.project);
    std::vector<journal::FolderLock> locks;
    for (const auto& folder : folders)
        if (auto lock = journal::FolderLock::take(folder))
            locks.push_back(std::move(*lock));
    TRY(sys::checkCancelled());
    return locks;
}

/// The parts of one export or discard get the same time, later than any other's, by which an undo finds them.
void giveOneTime(const std::vector<Review*>& all)
{
    auto time = text::nowMs();
    std::vector<PastExport*> exports;
    std::vector<std::int64_t*> discards;
    for (auto* each : all) {
        const Ledger& before = each->context().ledger;
        time = std::max({time, timeOfLastExport(before) + 1, timeOfLastDiscard(before) + 1});
        if (!each->context().deferred)
            continue;
        Ledger& next = each->context().deferred->ledger;
        if (next.exports.size() > before.exports.size())
            exports.push_back(&next.exports.back());
        if (!next.discardTimes.empty() &&
            std::ranges::count(before.discardTimes, next.discardTimes.back()) == 0)
            discards.push_back(&next.discardTimes.back());
    }
    for (auto* past : exports) {
        past->time = time;
        past->repositories = exports.size();
    }
    for (auto* discard : discards)
        *discard = time;
}

} // namespace

Result<> changeTogether(Review& review, const std::vector<Share>& shares, Turn turn,
                        const std::function<Result<>(const Share&)>& change)
{
    auto& own = review.context();
    const auto all = TRY(repositoriesOf(review));
    if (all.size() == 1 && own.prefix.empty())
        return change(shares.front());

    const auto early = turn == Turn::Throughout ? TRY(takeTurns(all)) : std::vector<journal::FolderLock>();
    // The project's ledger knows only of the last joint change.
    for (auto* each : all) {
        TRY(about(each->context(), each->context().settle()));
        TRY(about(each->context(), each->context().prepare()));
    }
    const Deferring deferring(all);
    std::vector<Conflict> conflicts;
    Result<> outcome;
    for (const auto& share : shares) {
        auto& context = share.review->context();
        auto changed = about(context, change(share));
        if (!changed && context.conflicts.empty() && outcome)
            return changed;
        for (auto& conflict : std::exchange(context.conflicts, {})) {
            conflict.path = sys::joinPath(context.prefix, conflict.path);
            conflicts.push_back(std::move(conflict));
        }
        if (outcome)
            outcome = std::move(changed);
    }
    own.conflicts = std::move(conflicts);
    TRY(std::move(outcome));

    giveOneTime(all);
    const bool leavesSandbox = std::ranges::any_of(
        all, [](Review* each) { return each->context().deferred && !each->context().deferred->mounted; });
    const auto late = leavesSandbox ? TRY(takeTurns(all)) : std::vector<journal::FolderLock>();
    return own.commitDeferred();
}

Result<std::vector<Share>> sharesOfLast(Review& review, std::int64_t (*timeIn)(const Ledger&))
{
    std::vector<Share> shares{{&review, {}}};
    std::int64_t latest = 0;
    for (auto* each : TRY(repositoriesOf(review))) {
        TRY(about(each->context(), each->context().prepare()));
        const auto time = timeIn(each->context().ledger);
        if (time > latest)
            shares.clear();
        if (time > 0 && time >= latest)
            shares.push_back({each, {}});
        latest = std::max(latest, time);
    }
    return shares;
}

std::int64_t timeOfLastExport(const Ledger& ledger)
{
    return ledger.exports.empty() ? 0 : ledger.exports.back().time;
}

std::int64_t timeOfLastDiscard(const Ledger& ledger)
{
    return ledger.discarded.empty() || ledger.discardTimes.empty() ? 0 : ledger.discardTimes.back();
}

} // namespace paddock::review
