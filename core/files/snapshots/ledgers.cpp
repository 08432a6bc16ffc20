#include "core/files/snapshots/ledgers.h"

#include "core/base/digest/sha256.h"
#include "core/files/review/baselines.h"
#include "core/files/snapshots/packs.h"
#include "core/files/snapshots/reading.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <ranges>
#include <unistd.h>

namespace paddock::snapshots {
namespace {

using review::Ledger;
using review::PastExport;

void takeBack(Ledger& ledger, const std::set<std::int64_t>& undone)
{
    for (auto* list : {&ledger.exports, &ledger.inherited}) {
        for (const auto& past : std::views::reverse(*list))
            if (undone.contains(past.time))
                review::restoreBaselines(ledger, past);
        std::erase_if(*list, [&](const PastExport& past) { return undone.contains(past.time); });
    }
}

} // namespace

Result<Ledger> ledgerAt(review::Context& live, const Snapshot* snapshot)
{
    const Ledger& now = live.ledger;
    Ledger then = snapshot ? TRY(Ledger::load(snapshot->folder + "/review/ledger.json")) : Ledger();
    takeBack(then, now.undone);

    Ledger next = now;
    next.baselines = std::move(then.baselines);
    next.heads = std::move(then.heads);
    next.inherited = std::move(then.inherited);

    // A file that has since been exported just as the snapshot has it needs no second review.
    std::set<std::string> settled;
    if (snapshot) {
        auto files = TRY(treeAt(live.workspace, *snapshot, live.locked.get()));
        review::Contents contents(live.blobs, live.hashes);
        for (const auto& [path, baseline] : now.baselines) {
            const auto version = review::Version::in(files, path);
            if (version && contents.same(*version, review::Version::of(baseline.state)).value_or(false)) {
                next.baselines[path] = baseline;
                settled.insert(path);
            }
        }
    }
    // Any export can still be taken out of the project, but moves back only the baselines that came from it.
    for (auto& past : next.exports) {
        const auto known = std::ranges::find(then.exports, past.time, &PastExport::time);
        if (known != then.exports.end())
            past = *known;
        else
            std::erase_if(past.baselines, [&](const auto& moved) { return !settled.contains(moved.path); });
    }
    return next;
}

Result<Ledger> ledgerForRestore(review::Context& live, const Snapshot* snapshot)
{
    const Ledger& now = live.ledger;
    Ledger next = TRY(ledgerAt(live, snapshot));
    if (now.destination.empty())
        return next;
    std::set<std::size_t> grown;
    const auto isToDestination = [&](std::size_t at) { return now.exports[at].branch() == now.destination; };
    for (const auto& [path, baseline] : now.baselines) {
        const auto found = next.baselines.find(path);
        const auto then = found == next.baselines.end() ? std::nullopt : std::optional(found->second);
        // Only if those exports alone lead from then to now: after an update it has the user's edits too.
        std::optional reached = baseline;
        std::vector<std::size_t> since;
        for (auto at = now.exports.size(); at-- > 0 && reached != then;) {
            const auto* moved = now.exports[at].find(path);
            if (moved && (now.exports[at].branches.empty() || isToDestination(at)) &&
                moved->after == reached) {
                reached = moved->before;
                since.push_back(at);
            }
        }
        if (reached != then || (!since.empty() && std::ranges::none_of(since, isToDestination)))
            continue;
        next.baselines[path] = baseline;
        for (const auto at : since)
            next.exports[*grown.insert(at).first].baselines.push_back(*now.exports[at].find(path));
    }
    for (const auto at : grown) {
        auto& moved = next.exports[at].baselines;
        std::ranges::stable_sort(moved, tree::PathOrder(), &PastExport::Moved::path);
        moved.erase(std::ranges::unique(moved, {}, &PastExport::Moved::path).begin(), moved.end());
    }
    return next;
}

Ledger ledgerForFork(Ledger source)
{
    Ledger fork{.baselines = std::move(source.baselines),
                .heads = std::move(source.heads),
                .trunk = std::move(source.trunk),
                .trunkCommit = std::move(source.trunkCommit),
                .gitEnvironment = std::move(source.gitEnvironment)};
    fork.inherited = std::move(source.inherited);
    std::ranges::move(source.exports, std::back_inserter(fork.inherited));
    return fork;
}

Result<> storeLedger(const Ledger& ledger, const std::vector<std::string>& from, const std::string& to)
{
    TRY(sys::makeFolders(to + "/review/blobs"));
    for (const auto& hash : ledger.blobsInUse()) {
        const auto name = "/review/blobs/" + hash;
        const auto links = [&](const std::string& folder) {
            return ::link((folder + name).c_str(), (to + name).c_str()) == 0 || errno == EEXIST;
        };
        if (!hash.empty() && std::ranges::none_of(from, links))
            return failErrno("keeping the review's file", hash);
    }
    return ledger.save(to + "/review/ledger.json");
}

Result<> shareLedger(const review::Context& live, const Snapshot& draft)
{
    const auto data = SnapshotStore(live.workspace).dataFolder();
    auto saved = sys::readFile(live.file("ledger.json"), SIZE_MAX / 2);
    if (!saved && saved.error().errnum() != ENOENT)
        return fail(saved.error());
    const auto name = "ledger-" + digest::sha256(saved.value_or(""));
    if (const auto shared = sys::joinPath(data, name); !sys::exists(shared + "/review/ledger.json")) {
        const auto fresh = draft.folder + "/ledger";
        TRY(storeLedger(live.ledger, {live.workspace.folder}, fresh));
        for (const char* part : {"/review/blobs", ""})
            TRY(syncPath(fresh + part));
        TRY(sys::makeFolders(data));
        TRY(check(::rename(fresh.c_str(), shared.c_str()), "keeping the review's state"));
        TRY(syncPath(data));
    }
    const auto target = std::filesystem::path(data + '/' + name + "/review").lexically_relative(draft.folder);
    return check(::symlink(target.c_str(), (draft.folder + "/review").c_str()), "keeping the review's state");
}

Result<> followUndo(review::Context& fork, const std::set<std::int64_t>& undone)
{
    TRY(fork.prepare());
    auto ledger = fork.ledger;
    takeBack(ledger, undone);
    const bool affected = ledger.inherited.size() != fork.ledger.inherited.size();
    // Its snapshots may know an export that it no longer does.
    const SnapshotStore snapshotStore(fork.workspace);
    if (!affected && TRY(snapshotStore.list()).empty() && TRY(snapshotStore.checkpoints()).empty())
        return {};
    ledger.undone.insert(undone.begin(), undone.end());
    return fork.commit(std::move(ledger));
}

} // namespace paddock::snapshots
