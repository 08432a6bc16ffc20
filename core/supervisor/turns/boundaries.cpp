#include "core/supervisor/turns/boundaries.h"

#include "core/api/types/codec.h"
#include "core/base/text/bytes.h"

namespace paddock::turns {
namespace {

struct Checkpoint {
    std::string tag;
    std::string problem;
};

Result<Checkpoint> takeCheckpoint(supervisor::Files& files, const TurnLog& log, const Boundary& boundary)
{
    // A daemon that is restarting can no longer pause the sandbox. The next one gets the report again.
    std::optional<Error> handedOver;
    const auto pause = [&] {
        auto paused = boundary.pause();
        if (!paused && paused.error().code() == Error::Code::State)
            handedOver = paused.error();
        return paused;
    };
    auto& review = *TRY(files.review());
    const auto taken = snapshots::take(review, {}, snapshots::Reason::Turn, pause,
                                       TRY(extrasOf(log, boundary.conversation, boundary.history)));
    if (handedOver)
        return fail(*handedOver);
    if (!taken)
        return Checkpoint{.problem = "A checkpoint failed: " + text::visible(taken.error().message()) + '.'};
    return Checkpoint{taken->tag};
}

bool isPast(const Stamp& stamp, const std::optional<StoredTurn>& last)
{
    return last && !stamp.run.empty() && stamp.run == last->stamp.run && stamp.report <= last->stamp.report;
}

void closeTurn(api::Turn& turn, const Boundary& boundary, const Checkpoint& checkpoint)
{
    turn.state = boundary.state;
    turn.ended = std::max(boundary.time, turn.began);
    turn.reply = boundary.reply;
    turn.tokens = boundary.tokens;
    turn.tokensReported = boundary.tokensReported;
    turn.to = checkpoint.tag;
    if (turn.problem.empty())
        turn.problem = checkpoint.problem;
}

} // namespace

Result<snapshots::Extras> extrasOf(const TurnLog& log, const std::string& conversation,
                                   std::vector<std::string> history)
{
    return snapshots::Extras{std::move(history), api::encodeText(Head{TRY(log.head()).turn, conversation})};
}

Result<> storeBeginning(supervisor::Files& files, const Boundary& boundary, const std::string& prompt)
{
    const TurnLog log(TRY(files.workspace())->folder);
    auto last = TRY(log.last());
    if (isPast(boundary.stamp, last))
        return {};
    const Checkpoint checkpoint =
        boundary.late ? Checkpoint{.problem = "No daemon ran at that moment, so no checkpoint was taken."}
                      : TRY(takeCheckpoint(files, log, boundary));
    StoredTurn next{.sandbox = boundary.sandbox,
                    .stamp = boundary.stamp,
                    .turn = {.number = 1,
                             .began = boundary.time,
                             .prompt = prompt,
                             .from = checkpoint.tag,
                             .problem = checkpoint.problem}};
    if (last) {
        // An end that was stored as late as this beginning has the next turn's work in its checkpoint.
        const bool endedLate = boundary.late && last->endedLate;
        if (endedLate) {
            last->turn.to.clear();
            last->turn.problem = checkpoint.problem;
            last->summarised = false;
        }
        const bool wasOpen = last->isOpen();
        if (wasOpen)
            closeTurn(last->turn, boundary, checkpoint);
        if (wasOpen || endedLate)
            TRY(log.save(*last));
        next.parent = last->id;
        next.turn.number = last->turn.number + 1;
        if (last->sandbox == boundary.sandbox)
            next.afterEvent = std::max(last->afterEvent, last->lastEvent);
    }
    return log.append(std::move(next));
}

Result<> storeEnd(supervisor::Files& files, const Boundary& boundary)
{
    const TurnLog log(TRY(files.workspace())->folder);
    auto last = TRY(log.last());
    if (!last || !last->isOpen() || isPast(boundary.stamp, last))
        return {};
    const bool isOwn = last->sandbox == boundary.sandbox;
    closeTurn(last->turn, boundary, isOwn ? TRY(takeCheckpoint(files, log, boundary)) : Checkpoint());
    last->endedLate = boundary.late;
    return log.save(*last);
}

} // namespace paddock::turns
