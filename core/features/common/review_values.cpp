#include "core/features/common/review_values.h"

#include <ranges>

namespace paddock::features {
namespace {

api::ChangeStatus changeStatusOf(review::Status status)
{
    switch (status) {
    case review::Status::Added:
        return api::ChangeStatus::Added;
    case review::Status::Deleted:
        return api::ChangeStatus::Deleted;
    case review::Status::Renamed:
        return api::ChangeStatus::Renamed;
    case review::Status::Modified:
        break;
    }
    return api::ChangeStatus::Modified;
}

api::GitWorkKind gitWorkKindOf(git_work::Piece::Kind kind)
{
    using enum git_work::Piece::Kind;
    switch (kind) {
    case Head:
        return api::GitWorkKind::Head;
    case Branch:
        return api::GitWorkKind::Branch;
    case Ref:
        return api::GitWorkKind::Ref;
    case Stash:
        return api::GitWorkKind::Stash;
    case Staged:
        return api::GitWorkKind::Staged;
    case Worktree:
        return api::GitWorkKind::Worktree;
    case Files:
        return api::GitWorkKind::Files;
    case Pulled:
    case Unknown:
        break;
    }
    return api::GitWorkKind::Unknown;
}

} // namespace

api::Change changeOf(review::Change change, turns::DependencyWords& words)
{
    const auto mode = [](std::uint32_t bits) { return bits == 0 ? std::string() : review::modeName(bits); };
    api::Change result{.path = std::move(change.path),
                       .oldPath = std::move(change.oldPath),
                       .status = changeStatusOf(change.status),
                       .version = std::move(change.version),
                       .newVersion = std::move(change.newVersion),
                       .oldMode = mode(change.oldMode),
                       .newMode = mode(change.newMode),
                       .oldSize = change.oldSize,
                       .newSize = change.newSize,
                       .oldCount = change.oldCount,
                       .newCount = change.newCount,
                       .added = change.added,
                       .removed = change.removed,
                       .summary = std::move(change.summary),
                       .ignored = change.ignored,
                       .files = change.files,
                       .selected = change.selected,
                       .conflict = change.conflict};
    for (auto& flag : change.flags)
        result.flags.push_back({std::move(flag.id), std::move(flag.message), flag.holdsBack});
    for (auto& hunk : change.hunks)
        result.hunks.push_back({.id = std::move(hunk.id),
                                .oldStart = hunk.oldStart,
                                .oldLines = hunk.oldLines,
                                .newStart = hunk.newStart,
                                .newLines = hunk.newLines,
                                .heading = std::move(hunk.heading),
                                .lines = std::move(hunk.lines)});
    if (change.lock)
        words.describe(*change.lock, result);
    return result;
}

std::vector<api::GitWork> gitWorkOf(const std::vector<git_work::Piece>& pieces)
{
    std::vector<api::GitWork> list;
    for (const auto& piece : pieces) {
        list.push_back({.id = piece.id,
                        .kind = gitWorkKindOf(piece.kind),
                        .title = piece.title,
                        .version = piece.version,
                        .commits = piece.commits,
                        .changes = piece.changes,
                        .unexported = piece.isWork});
        if (piece.kind == git_work::Piece::Kind::Unknown)
            list.back().problem = piece.problem;
    }
    return list;
}

std::vector<api::RemovedSandbox> setAsideOf(const Context& context, const supervisor::Retention::Usage& usage)
{
    std::vector<api::RemovedSandbox> list;
    for (const auto& sandbox : std::views::reverse(context.registry.setAside())) {
        const auto& record = sandbox->stored();
        list.push_back({.id = record.id,
                        .name = record.spec.name,
                        .project = record.spec.project,
                        .title = record.spec.title,
                        .changes = record.changes,
                        .work = record.setAsideWithWork,
                        .bytes = usage.own.contains(record.id) ? usage.own.at(record.id) : 0,
                        .removed = {record.setAside},
                        .expires = {supervisor::Retention::expiryOf(record)}});
    }
    return list;
}

Result<api::Context> requireContext(const std::optional<api::Context>& context)
{
    if (!context)
        return fail(Error::Code::Invalid, "the parameter context is missing; it is an object");
    return *context;
}

} // namespace paddock::features
