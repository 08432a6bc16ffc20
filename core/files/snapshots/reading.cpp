#include "core/files/snapshots/reading.h"

#include "core/files/snapshots/packed_layer.h"
#include "core/files/snapshots/selection.h"

namespace paddock::snapshots {

Result<tree::Tree> treeOf(const workspace::Workspace& workspace, const std::string& upper,
                          tree::LockedFiles* locked)
{
    auto layers = workspace.lower;
    if (!upper.empty())
        layers.insert(layers.begin(), upper);
    return tree::Tree::ofLayers(layers, locked);
}

Result<std::shared_ptr<tree::Layer>> layerOf(const SnapshotStore& snapshotStore, const Snapshot& snapshot,
                                             tree::LockedFiles* locked)
{
    auto files = TRY(snapshotStore.filesOf(snapshot));
    if (!files)
        return tree::Layer::at(snapshot.upper(), locked);
    return std::make_shared<PackedLayer>(snapshotStore.dataFolder(), std::move(*files), upperName);
}

Result<tree::Tree> treeAt(const workspace::Workspace& workspace, const Snapshot& snapshot,
                          tree::LockedFiles* locked)
{
    return tree::Tree::ofLayers(TRY(layerOf(SnapshotStore(workspace), snapshot, locked)), workspace.lower,
                                locked);
}

Result<std::vector<std::string>> changedInBoth(review::Context& own, const workspace::Workspace& other,
                                               const std::vector<std::string>& paths)
{
    auto* locked = own.locked.get();
    const auto ledger = TRY(review::Ledger::load(other.folder + "/review/ledger.json"));
    auto ours = TRY(treeOf(own.workspace, own.workspace.upper, locked));
    auto theirs = TRY(treeOf(other, other.upper, locked));
    auto base = TRY(treeOf(other, {}, locked));
    review::Contents contents(own.blobs, own.hashes);

    const auto overlaps = [&](const std::string& path) -> Result<bool> {
        const auto now = TRY(review::Version::in(theirs, path));
        const auto moved = ledger.baselines.find(path);
        const auto baseline = moved == ledger.baselines.end() ? TRY(review::Version::in(base, path))
                                                              : review::Version::of(moved->second.state);
        return !TRY(contents.same(now, baseline)) &&
               !TRY(contents.same(now, TRY(review::Version::in(ours, path))));
    };
    std::vector<std::string> both;
    // A file that cannot be compared is being written at this moment.
    for (const auto& path : paths)
        if (overlaps(path).value_or(true))
            both.push_back(path);
    return both;
}

} // namespace paddock::snapshots
