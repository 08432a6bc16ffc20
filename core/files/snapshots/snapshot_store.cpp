#include "core/files/snapshots/snapshot_store.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/tree/layer_copy.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <ranges>
#include <unistd.h>

namespace paddock::snapshots {
namespace {

constexpr int snapshotVersion = 1;
constexpr std::size_t longestTag = 64;
constexpr std::size_t mostAutomatic = 20; ///< For each reason.
constexpr std::array<std::string_view, 3> reasonNames{"user", "discard", "restore"};

Result<> checkTag(const std::string& tag)
{
    const auto isPlain = [](unsigned char letter) { return letter < 128 && std::isalnum(letter) != 0; };
    const auto fits = [&](char letter) {
        return isPlain(letter) || std::string_view("-_.").contains(letter);
    };
    if (tag.size() > longestTag || !isPlain(tag[0]) || !std::ranges::all_of(tag, fits))
        return fail(
            Error::Code::Invalid,
            "\"" + text::visible(tag.substr(0, 80)) +
                "\" cannot be a snapshot's tag; use up to 64 letters, digits, \"-\", \"_\" and \".\", "
                "starting with a letter or digit");
    if (tag == startPoint || tag == nowPoint)
        return fail(Error::Code::Invalid,
                    "\"" + tag + "\" already names a point of every sandbox; choose another tag");
    return {};
}

Result<Snapshot> loadSnapshot(const std::string& folder, std::uint64_t number)
{
    const auto path = folder + "/snapshot.json";
    const auto bytes = TRY(sys::readFile(path));
    try {
        const auto stored = nlohmann::json::parse(bytes);
        if (stored.at("version") > snapshotVersion)
            return fail(Error::Code::Unsupported, path + " was written by a newer Paddock; update this one");
        const auto* const reason = std::ranges::find(reasonNames, stored.at("reason").get<std::string>());
        Snapshot snapshot{.number = number, .folder = folder};
        snapshot.tag = stored.at("tag");
        snapshot.reason =
            reason == reasonNames.end() ? Reason::User : static_cast<Reason>(reason - reasonNames.begin());
        snapshot.time = stored.at("time");
        snapshot.changes = stored.at("changes");
        snapshot.bytes = stored.at("bytes");
        return snapshot;
    } catch (const nlohmann::json::exception&) {
        // Its files may be whole, so it stays within reach.
        return Snapshot{.tag = "damaged-" + std::to_string(number), .number = number, .folder = folder};
    }
}

} // namespace

std::string_view nameOf(Reason reason)
{
    return reasonNames.at(static_cast<std::size_t>(reason));
}

Result<std::vector<Snapshot>> SnapshotStore::list() const
{
    std::vector<Snapshot> all;
    if (!sys::exists(m_folder))
        return all;
    for (const auto& entry : TRY(sys::listFolder(TRY(sys::openFolder(m_folder)).get()))) {
        const std::uint64_t number = std::strtoull(entry.name.c_str(), nullptr, 10);
        if (number == 0)
            continue;
        auto snapshot = loadSnapshot(sys::joinPath(m_folder, entry.name), number);
        if (snapshot || snapshot.error().errnum() != ENOENT)
            all.push_back(TRY(std::move(snapshot)));
    }
    std::ranges::sort(all, {}, &Snapshot::number);
    return all;
}

Result<Snapshot> SnapshotStore::find(const std::string& tag) const
{
    const auto all = TRY(list());
    const auto found = std::ranges::find(all, tag, &Snapshot::tag);
    if (found == all.end())
        return fail(Error::Code::NotFound, "the sandbox has no snapshot \"" +
                                               text::visible(tag.substr(0, 80)) +
                                               "\"; `paddock snapshots` lists them");
    return *found;
}

Result<Snapshot> SnapshotStore::draft(const std::string& tag, Reason reason) const
{
    const auto all = TRY(list());
    const auto isTaken = [&](const std::string& name) {
        return std::ranges::count(all, name, &Snapshot::tag) > 0;
    };
    Snapshot draft{.tag = tag, .reason = reason, .time = text::nowMs(), .folder = m_folder + "/draft"};
    draft.number = all.empty() ? 1 : all.back().number + 1;
    if (tag.empty()) {
        const std::string stem =
            reason == Reason::User ? "snapshot-" : "before-" + std::string(nameOf(reason)) + '-';
        for (auto number = draft.number; draft.tag.empty() || isTaken(draft.tag); ++number)
            draft.tag = stem + std::to_string(number);
    }
    TRY(checkTag(draft.tag));
    if (isTaken(draft.tag))
        return fail(Error::Code::Exists,
                    "there is already a snapshot \"" + tag + "\"; choose another tag, or remove that one");
    TRY(dropDraft());
    TRY(sys::makeFolders(draft.folder));
    return draft;
}

Result<Snapshot> SnapshotStore::publish(Snapshot draft) const
{
    const nlohmann::json stored{{"version", snapshotVersion},     {"tag", draft.tag},
                                {"reason", nameOf(draft.reason)}, {"time", draft.time},
                                {"changes", draft.changes},       {"bytes", draft.bytes}};
    TRY(sys::writeFileAt(AT_FDCWD, draft.folder + "/snapshot.json", stored.dump(), 0600));
    const auto snapshotStore = TRY(sys::openFolder(m_folder));
    TRY(check(::syncfs(snapshotStore.get()), "syncing a snapshot"));
    // One that is taken before other work goes again if that work is cancelled.
    TRY(draft.reason == Reason::User ? sys::passPointOfNoReturn() : sys::checkCancelled());
    const auto folder = m_folder + '/' + std::to_string(draft.number);
    TRY(check(::rename(draft.folder.c_str(), folder.c_str()), "storing a snapshot"));
    TRY(check(::fsync(snapshotStore.get()), "syncing a snapshot"));
    draft.folder = folder;
    return draft;
}

Result<> SnapshotStore::dropDraft() const
{
    TRY(sys::removeTree(m_folder + "/removing"));
    if (!sys::exists(m_folder + "/draft"))
        return {};
    // The draft's own files are among the shared ones, and were never synced. Its folder goes last, so that
    // after a crash this is done again.
    TRY(sys::removeTree(m_folder + "/draft/upper"));
    TRY(sys::removeTree(m_folder + "/draft/upper.links"));
    TRY(tree::pruneShared(sharedFiles()));
    return sys::removeTree(m_folder + "/draft");
}

Result<> SnapshotStore::remove(const Snapshot& snapshot) const
{
    const auto aside = m_folder + "/removing";
    TRY(sys::removeTree(aside));
    TRY(check(::rename(snapshot.folder.c_str(), aside.c_str()), "removing the snapshot", snapshot.tag));
    TRY(sys::removeTree(aside));
    return tree::pruneShared(sharedFiles());
}

Result<> SnapshotStore::trim() const
{
    std::array<std::size_t, reasonNames.size()> seen{};
    for (const auto all = TRY(list()); const auto& snapshot : std::views::reverse(all))
        if (snapshot.reason != Reason::User &&
            ++seen.at(static_cast<std::size_t>(snapshot.reason)) > mostAutomatic)
            TRY(remove(snapshot));
    return {};
}

} // namespace paddock::snapshots
