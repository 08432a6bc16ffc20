#include "core/files/snapshots/snapshot_store.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/snapshots/packs.h"
#include "core/files/snapshots/selection.h"
#include "core/files/tree/layer_copy.h"
#include "core/files/workspace/siblings.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <ranges>
#include <sys/file.h>
#include <unistd.h>

namespace paddock::snapshots {
namespace {

constexpr int snapshotVersion = 2;
constexpr std::size_t longestTag = 64;
constexpr std::size_t mostAutomatic = 20; ///< For each reason.
constexpr std::array<std::string_view, 5> reasonNames{"user", "discard", "restore", "rewind", "turn"};
/// Before the number, in a checkpoint's tag and the name of its folder. No other tag can have an "@".
constexpr std::string_view checkpointPrefix = "checkpoint@";
/// Starts the name of a removed one's folder, which stays until its data has been freed.
constexpr std::string_view asidePrefix = "removing";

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
        snapshot.note = text::fromWire(stored.value("note", ""));
        for (const auto& homePath : stored.value("home_paths", std::vector<std::string>()))
            snapshot.homePaths.push_back(text::fromWire(homePath));
        if (stored.contains("worktrees"))
            snapshot.worktrees.emplace();
        for (const auto& worktree : stored.value("worktrees", nlohmann::json::array()))
            snapshot.worktrees->push_back(
                {.id = worktree.at("id"),
                 .files = text::fromWire(worktree.at("files").get<std::string>()),
                 .stored = text::fromWire(worktree.at("stored").get<std::string>())});
        return snapshot;
    } catch (const nlohmann::json::exception&) {
        // Its files may be whole, so it stays within reach.
        return Snapshot{.tag = "damaged-" + std::to_string(number), .number = number, .folder = folder};
    }
}

Result<std::optional<Listing>> listingIn(const std::string& path)
{
    auto bytes = sys::readFile(path);
    if (!bytes && bytes.error().errnum() == ENOENT)
        return std::nullopt;
    return TRY(Listing::parse(TRY(std::move(bytes))));
}

/// Null if it is taken, and `how` says not to wait.
Result<std::shared_ptr<void>> lockStore(const std::string& folder, int how)
{
    auto opened = std::make_shared<sys::UniqueFd>(TRY(sys::openFolder(folder)));
    if (sys::retry([&] { return ::flock(opened->get(), how); }) < 0) {
        if (errno == EWOULDBLOCK)
            return nullptr;
        return failErrno("locking", folder);
    }
    // Closing would not do, while a child that is about to run a program has the descriptor too.
    return std::shared_ptr<void>(opened.get(), [opened](void*) { ::flock(opened->get(), LOCK_UN); });
}

} // namespace

std::string_view nameOf(Reason reason)
{
    return reasonNames.at(static_cast<std::size_t>(reason));
}

SnapshotStore::SnapshotStore(const workspace::Workspace& workspace)
    : m_place(placeOfSibling(workspace)),
      m_folder(
          sys::joinPath(workspace.folder.substr(0, workspace.folder.size() - m_place.size()), "snapshots"))
{}

Result<std::vector<std::uint64_t>> SnapshotStore::numbers(std::string_view prefix) const
{
    std::vector<std::uint64_t> all;
    const auto folder = sys::openFolder(m_folder);
    if (!folder && folder.error().errnum() == ENOENT)
        return all;
    if (!folder)
        return fail(folder.error());
    for (const auto& entry : TRY(sys::listFolder(folder->get())))
        if (entry.name.starts_with(prefix))
            all.push_back(std::strtoull(entry.name.c_str() + prefix.size(), nullptr, 10));
    std::erase(all, 0);
    std::ranges::sort(all);
    return all;
}

Result<Snapshot> SnapshotStore::load(std::string_view prefix, std::uint64_t number) const
{
    const auto name = std::string(prefix) + std::to_string(number);
    auto snapshot = TRY(loadSnapshot(sys::joinPath(m_folder, name), number));
    if (prefix == checkpointPrefix) {
        snapshot.tag = name;
        snapshot.reason = Reason::Turn;
    }
    if (!m_place.empty())
        return Snapshot{.tag = snapshot.tag,
                        .reason = snapshot.reason,
                        .time = snapshot.time,
                        .number = number,
                        .folder = sys::joinPath(snapshot.folder, m_place)};
    return snapshot;
}

Result<std::vector<Snapshot>> SnapshotStore::loadAll(std::string_view prefix) const
{
    std::vector<Snapshot> all;
    for (const auto number : TRY(numbers(prefix)))
        if (auto snapshot = load(prefix, number); snapshot || snapshot.error().errnum() != ENOENT)
            all.push_back(TRY(std::move(snapshot)));
    return all;
}

Result<std::vector<Snapshot>> SnapshotStore::list() const
{
    return loadAll("");
}

Result<std::vector<Snapshot>> SnapshotStore::checkpoints() const
{
    return loadAll(checkpointPrefix);
}

Result<Snapshot> SnapshotStore::find(const std::string& tag) const
{
    if (tag.starts_with(checkpointPrefix)) {
        auto found =
            load(checkpointPrefix, std::strtoull(tag.c_str() + checkpointPrefix.size(), nullptr, 10));
        if (found ? found->tag == tag : found.error().errnum() != ENOENT)
            return found;
        return fail(Error::Code::NotFound, "the sandbox has no checkpoint \"" +
                                               text::visible(tag.substr(0, 80)) +
                                               "\"; old ones are dropped to save room");
    }
    const auto all = TRY(list());
    const auto found = std::ranges::find(all, tag, &Snapshot::tag);
    if (found == all.end())
        return fail(Error::Code::NotFound, "the sandbox has no snapshot \"" +
                                               text::visible(tag.substr(0, 80)) +
                                               "\"; `paddock snapshots` lists them");
    return *found;
}

Result<std::shared_ptr<void>> SnapshotStore::hold() const
{
    auto held = lockStore(m_folder, LOCK_SH);
    if (!held && held.error().errnum() == ENOENT)
        return nullptr;
    return held;
}

Result<std::optional<Listing>> SnapshotStore::filesOf(const Snapshot& snapshot) const
{
    auto files = TRY(listingIn(snapshot.folder + "/files"));
    if (files && !files->find(upperName))
        return fail(damagedSnapshot());
    return files;
}

Listing SnapshotStore::basis() const
{
    std::vector<Snapshot> newest;
    for (const std::string_view prefix : {std::string_view(), checkpointPrefix})
        if (const auto all = numbers(prefix); all && !all->empty())
            if (auto last = load(prefix, all->back()))
                newest.push_back(std::move(*last));
    std::ranges::sort(newest, std::greater(), &Snapshot::time);
    std::vector<std::optional<Listing>> candidates;
    if (m_place.empty())
        candidates.push_back(listingIn(m_folder + "/basis").value_or(std::nullopt));
    for (const auto& snapshot : newest)
        candidates.push_back(filesOf(snapshot).value_or(std::nullopt));

    std::string merged;
    for (const char* name : {homeName, temporaryName, upperName})
        for (const auto& candidate : candidates)
            if (const Entry* entry = candidate ? candidate->find(name) : nullptr) {
                appendEntry(merged, *entry);
                break;
            }
    return Listing::parse(std::move(merged)).value_or(Listing());
}

Result<> SnapshotStore::setBasis(std::string_view listing) const
{
    return sys::replaceFile(m_folder + "/basis", listing);
}

Result<Snapshot> SnapshotStore::draft(const std::string& tag, Reason reason) const
{
    Snapshot draft{.tag = tag, .reason = reason, .time = text::nowMs(), .folder = draftFolder()};
    const auto earlier = TRY(numbers(reason == Reason::Turn ? checkpointPrefix : ""));
    draft.number = earlier.empty() ? 1 : earlier.back() + 1;
    if (reason == Reason::Turn) {
        draft.tag = std::string(checkpointPrefix) + std::to_string(draft.number);
    } else {
        const auto all = TRY(list());
        const auto isTaken = [&](const std::string& name) {
            return std::ranges::count(all, name, &Snapshot::tag) > 0;
        };
        const std::string stem =
            reason == Reason::User ? "snapshot-" : "before-" + std::string(nameOf(reason)) + '-';
        for (auto number = draft.number; tag.empty() && (draft.tag.empty() || isTaken(draft.tag)); ++number)
            draft.tag = stem + std::to_string(number);
        TRY(checkTag(draft.tag));
        if (isTaken(draft.tag))
            return fail(Error::Code::Exists, "there is already a snapshot \"" + tag +
                                                 "\"; choose another tag, or remove that one");
    }
    TRY(dropDraft());
    TRY(sys::makeFolders(draft.folder));
    return draft;
}

Result<Snapshot> SnapshotStore::publish(Snapshot draft, std::string_view files) const
{
    nlohmann::json stored{{"version", snapshotVersion},      {"tag", draft.tag},
                          {"reason", nameOf(draft.reason)},  {"time", draft.time},
                          {"changes", draft.changes},        {"bytes", draft.bytes},
                          {"note", text::toWire(draft.note)}};
    for (const auto& path : draft.homePaths)
        stored["home_paths"].push_back(text::toWire(path));
    if (draft.worktrees) {
        stored["worktrees"] = nlohmann::json::array();
        for (const auto& worktree : *draft.worktrees)
            stored["worktrees"].push_back({{"id", worktree.id},
                                           {"files", text::toWire(worktree.files)},
                                           {"stored", text::toWire(worktree.stored)}});
    }
    TRY(sys::writeFileAt(AT_FDCWD, draft.folder + "/snapshot.json", stored.dump(), 0600));
    TRY(sys::writeFileAt(AT_FDCWD, draft.folder + "/files", files, 0600));
    for (const char* name : {"/snapshot.json", "/files", ""})
        TRY(syncPath(draft.folder + name));
    if (draft.number == 1)
        TRY(syncPath(sys::parentPath(m_folder)));
    // One that is taken before other work goes again if that work is cancelled.
    TRY(draft.reason == Reason::User ? sys::passPointOfNoReturn() : sys::checkCancelled());
    const auto folder =
        sys::joinPath(m_folder, draft.reason == Reason::Turn ? draft.tag : std::to_string(draft.number));
    TRY(check(::rename(draft.folder.c_str(), folder.c_str()), "storing a snapshot"));
    ::unlink((m_folder + "/basis").c_str());
    if (const auto synced = syncPath(m_folder); !synced) {
        ignore(putAside(folder));
        return fail(synced.error());
    }
    draft.folder = folder;
    return draft;
}

Result<> SnapshotStore::putAside(const std::string& folder) const
{
    const auto aside = sys::joinPath(m_folder, asidePrefix) + '-' + sys::randomHex(8);
    return check(::rename(folder.c_str(), aside.c_str()), "removing", folder);
}

Result<std::uint64_t> SnapshotStore::markUsed(UsedData& used, const Snapshot& snapshot) const
{
    const auto files = TRY(filesOf(snapshot));
    if (!files)
        return 0;
    used.keep(sys::baseName(sys::parentPath(TRY(sys::readLinkAt(AT_FDCWD, snapshot.folder + "/review")))));
    auto bytes = TRY(used.add(*files));
    for (std::size_t number = 0; TRY(isThere(workspace::siblingId(snapshot.folder, number))); ++number)
        bytes += TRY(markUsed(used, {.folder = workspace::siblingId(snapshot.folder, number)}));
    return bytes;
}

/// The folders that were put aside go last, so that after a crash, or once no reader is left, this is done
/// again.
Result<> SnapshotStore::freeUnused() const
{
    // It sees only its own part of what is used.
    if (!m_place.empty())
        return {};
    const auto folder = TRY(sys::openFolder(m_folder));
    auto aside = TRY(sys::listFolder(folder.get()));
    std::erase_if(aside, [](const auto& entry) { return !entry.name.starts_with(asidePrefix); });
    if (aside.empty())
        return {};
    const auto alone = TRY(lockStore(m_folder, LOCK_EX | LOCK_NB));
    if (!alone)
        return {};
    // Not even a power cut may bring back a name for what is freed.
    TRY(check(::fsync(folder.get()), "syncing", m_folder));
    UsedData used(dataFolder());
    for (const std::string_view prefix : {std::string_view(), checkpointPrefix})
        for (const auto& snapshot : TRY(loadAll(prefix)))
            TRY(markUsed(used, snapshot));
    if (const auto restored = TRY(listingIn(m_folder + "/basis")))
        TRY(used.add(*restored));
    TRY(used.dropTheRest());
    // Those of version 1 share their files through hard links.
    for (const auto& entry : aside)
        for (const char* name : {"/upper", "/upper.links"})
            TRY(sys::removeTree(sys::joinPath(m_folder, entry.name) + name));
    TRY(tree::pruneShared(m_folder + "/shared"));
    for (const auto& entry : aside)
        TRY(sys::removeTree(sys::joinPath(m_folder, entry.name)));
    return {};
}

Result<> SnapshotStore::dropDraft() const
{
    if (TRY(isThere(draftFolder())))
        TRY(putAside(draftFolder()));
    // One damaged snapshot must not stand in the way of new ones.
    ignore(freeUnused());
    return {};
}

Result<> SnapshotStore::removeAll(const std::vector<Snapshot>& snapshots) const
{
    if (snapshots.empty())
        return {};
    TRY(sys::removeTree(m_folder + "/basis"));
    for (const auto& snapshot : snapshots)
        TRY(putAside(snapshot.folder));
    return dropDraft();
}

Result<> SnapshotStore::remove(const Snapshot& snapshot) const
{
    return removeAll({snapshot});
}

Result<> SnapshotStore::trim() const
{
    std::array<std::size_t, reasonNames.size()> seen{};
    std::vector<Snapshot> surplus;
    for (const auto all = TRY(list()); const auto& snapshot : std::views::reverse(all))
        if (snapshot.reason != Reason::User &&
            ++seen.at(static_cast<std::size_t>(snapshot.reason)) > mostAutomatic)
            surplus.push_back(snapshot);
    return removeAll(surplus);
}

Result<> SnapshotStore::thin(const Thinning& limits) const
{
    auto all = TRY(checkpoints());
    if (all.size() <= limits.newest)
        return {};
    UsedData used(dataFolder());
    for (const auto& snapshot : TRY(list()))
        TRY(markUsed(used, snapshot));
    std::uint64_t bytes = 0;
    for (std::size_t kept = 0; !all.empty(); ++kept, all.pop_back()) {
        const auto more = markUsed(used, all.back());
        if (!more && more.error().code() != damagedSnapshot().code())
            return fail(more.error());
        if (kept < limits.newest)
            continue;
        bytes += more.value_or(0);
        if (!more || kept >= limits.most || bytes > limits.bytes)
            break;
    }
    return removeAll(all);
}

} // namespace paddock::snapshots
