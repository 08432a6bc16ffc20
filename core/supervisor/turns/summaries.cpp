#include "core/supervisor/turns/summaries.h"

#include "core/base/text/json.h"
#include "core/files/snapshots/comparing.h"
#include "core/files/snapshots/snapshot_store.h"
#include "core/supervisor/turns/dependencies.h"
#include "core/supervisor/turns/sightings.h"

#include <nlohmann/json.hpp>

namespace paddock::turns {
namespace {

constexpr std::size_t mostFilesNamed = 1000;

Result<> readRecord(const Summaries& of, StoredTurn& stored, Sightings& sightings)
{
    const auto onEvent = [&](const database::Row& row) {
        if (auto body = text::decodeJson(row.text(1));
            body && sightings.take(api::Event(api::Any(std::move(*body)))))
            stored.lastEvent = row.number(0);
    };
    TRY(TRY(of.services.borrowReader())
            ->run("SELECT seq, body FROM events WHERE sandbox = ? AND seq > ? AND kind IN "
                  "('exec', 'exit', 'command', 'connect', 'request', 'decision') ORDER BY seq",
                  {of.sandbox, stored.afterEvent}, onEvent));
    return {};
}

Result<> summarise(const Summaries& of, const workspace::Workspace& workspace, StoredTurn& stored)
{
    api::Turn& turn = stored.turn;
    Sightings sightings(turn, of.housekeeping);
    TRY(readRecord(of, stored, sightings));
    const auto tested = sightings.finish();
    turn.dependencies.clear();
    turn.packages = {};
    turn.files.clear();
    turn.untested.clear();
    turn.lines = {};
    const std::string to = stored.isOpen() ? std::string(snapshots::nowPoint) : turn.to;
    if (turn.from.empty() || to.empty())
        return {};
    auto points =
        snapshots::PointDiff::between({workspace, turn.from}, {workspace, to}, of.services.lockedFiles);
    if (!points && points.error().code() == Error::Code::NotFound)
        return {};
    DependencyWords words(of.services, of.sandbox,
                          [&] { return stored.isOpen() ? INT64_MAX : turn.ended.ms; });
    for (const auto& file : TRY(TRY(std::move(points)).outline())) {
        if (file.lock) {
            words.addTo(turn.dependencies, turn.packages, file.path, *file.lock);
            sightings.noteLockWritten(file.writtenMs);
        }
        turn.lines.added += file.added;
        turn.lines.removed += file.removed;
        if (turn.files.size() == mostFilesNamed)
            continue;
        turn.files.push_back(file.path);
        if (tested && file.writtenMs > *tested)
            turn.untested.push_back(file.path);
    }
    return {};
}

/// Only that of a turn which has ended is stored.
Result<> complete(const Summaries& of, supervisor::Files& files, StoredTurn& stored)
{
    if (stored.summarised || stored.sandbox != of.sandbox)
        return {};
    const auto& workspace = *TRY(files.workspace());
    TRY(files.gitWork.keepOrigins(workspace));
    TRY(summarise(of, workspace, stored));
    stored.summarised = !stored.isOpen();
    return stored.summarised ? TurnLog(workspace.folder).save(stored) : Result<>();
}

} // namespace

Result<> Summaries::catchUp(supervisor::Files& files) const
{
    const TurnLog log(TRY(files.workspace())->folder);
    for (auto stored = TRY(log.last()); stored && !stored->summarised && stored->sandbox == sandbox;
         stored = TRY(log.read(stored->parent)))
        if (!stored->isOpen())
            TRY(complete(*this, files, *stored));
    return {};
}

Result<std::vector<api::Turn>> Summaries::list(supervisor::Files& files) const
{
    const auto& workspace = *TRY(files.workspace());
    std::map<std::string, bool> keepsConversation;
    for (const auto& snapshot : TRY(snapshots::SnapshotStore(workspace).checkpoints()))
        keepsConversation[snapshot.tag] = !snapshot.homePaths.empty();
    std::vector<api::Turn> shown;
    for (auto& stored : TRY(TurnLog(workspace.folder).all())) {
        const auto completed = complete(*this, files, stored);
        api::Turn& turn = shown.emplace_back(stored.turn);
        if (!completed && turn.problem.empty())
            turn.problem = "It cannot be described: " + completed.error().message() + '.';
        const bool isOwn = stored.sandbox == sandbox;
        for (auto* point : {&turn.from, &turn.to}) {
            if (point->empty() || (isOwn && keepsConversation.contains(*point)))
                continue;
            point->clear();
            turn.problem = isOwn ? "Its checkpoints have made room for newer ones."
                                 : "It came before the fork, which has none of its source's checkpoints.";
        }
        if (stored.isOpen())
            turn.to = snapshots::nowPoint;
        turn.canRewind = !turn.from.empty();
        turn.rewindsConversation = turn.canRewind && (turn.number == 1 || keepsConversation[turn.from]);
    }
    return shown;
}

} // namespace paddock::turns
