#include "core/features/comments/looks.h"

#include "core/supervisor/turns/turn_log.h"

namespace paddock::comments {

Result<Look> lookBeforeSending(supervisor::Files& files, const snapshots::Pause& pause)
{
    const auto last = TRY(turns::TurnLog(TRY(files.workspace())->folder).last());
    Look look{.sentComments = true};
    if (last) {
        look.point = last->isOpen() ? last->turn.from : last->turn.to;
        look.turn = last->isOpen() ? last->parent : last->id;
    }
    // Without one the comments are sent all the same, and the answer is shown from the turn's.
    if (const auto taken = snapshots::take(*TRY(files.review()), {}, snapshots::Reason::Turn, pause))
        look.point = taken->tag;
    return look;
}

Result<api::ReviewPoints::Reply> pointsOf(supervisor::Files& files, const std::string& sandbox, bool looked)
{
    const auto& workspace = *TRY(files.workspace());
    const auto ifKept = [&](const std::string& point) {
        return !point.empty() && snapshots::SnapshotStore(workspace).find(point) ? point : std::string();
    };
    auto book = TRY(CommentBook::open(workspace.folder));
    const auto last = TRY(turns::TurnLog(workspace.folder).last());
    api::ReviewPoints::Reply points;
    if (last) {
        points.turn = last->turn.number;
        points.working = last->isOpen();
        points.reply = last->turn.reply;
    }
    // A fork has none of its source's checkpoints.
    if (last && last->sandbox == sandbox) {
        points.from = ifKept(last->turn.from);
        points.to = last->isOpen() ? std::string(snapshots::nowPoint) : ifKept(last->turn.to);
        if (looked && !last->isOpen() && !points.to.empty() && last->id != book.look.turn) {
            book.earlierLook = std::exchange(book.look, {points.to, last->id});
            // A full disk must not keep the user from the review.
            ignore(book.save());
        }
    }
    const std::int64_t lastId = last ? last->id : 0;
    const Look look = lastId == book.look.turn ? book.earlierLook.value_or(book.look) : book.look;
    if (const auto since = ifKept(look.point); !since.empty()) {
        points.since = since;
        points.sinceComments = look.sentComments;
    }
    points.answered = lastId > look.turn;
    return points;
}

} // namespace paddock::comments
