#include "core/features/review/writing.h"

#include "core/api/types/error_data.h"
#include "core/api/types/file_events.h"
#include "core/features/common/review_values.h"
#include "core/files/review/together.h"
#include "core/supervisor/lifecycle/snapshotting.h"
#include "core/supervisor/sandboxes/homes.h"

namespace paddock::features {
namespace {

constexpr std::size_t mostConflictText = 4 << 20;

std::vector<api::Conflict> conflictsOf(const std::vector<review::Conflict>& conflicts)
{
    std::vector<api::Conflict> list;
    std::size_t text = 0;
    for (const auto& conflict : conflicts) {
        api::Conflict one{.path = conflict.path, .reason = conflict.reason};
        for (const auto& region : conflict.regions) {
            text += region.ours.size() + region.theirs.size();
            if (text <= mostConflictText)
                one.regions.push_back({.line = region.line,
                                       .mine = conflict.intoSandbox ? region.theirs : region.ours,
                                       .theirs = conflict.intoSandbox ? region.ours : region.theirs});
        }
        if (conflict.canTake || !conflict.intoSandbox)
            one.choices.push_back(api::Resolution::Mine);
        if (conflict.canTake || conflict.intoSandbox)
            one.choices.push_back(api::Resolution::Theirs);
        if (conflict.canMark)
            one.choices.push_back(api::Resolution::Markers);
        list.push_back(std::move(one));
    }
    return list;
}

Result<> inLastExported(const supervisor::AccessWork& work, review::Review& own)
{
    const auto lastTime = [](review::Review& review) -> Result<std::int64_t> {
        const auto shares = TRY(sharesOfLast(review, review::timeOfLastExport));
        return timeOfLastExport(shares.front().review->context().ledger);
    };
    std::unique_ptr<review::Review> piece;
    for (auto* each : TRY(repositoriesOf(own))) {
        for (auto& other : git_work::exportedReviews(each->context().workspace, own.context().locked)) {
            other->context().prefix = each->context().prefix;
            if (const auto time = TRY(lastTime(*other)); time > TRY(lastTime(piece ? *piece : own)))
                piece = std::move(other);
        }
    }
    return work(piece ? *piece : own, {});
}

struct WriteOutcome {
    Written<std::string> written;
    std::vector<review::Conflict> conflicts;
};

void concludeWrite(Context& context, const rpc::Call& call, const supervisor::SandboxPtr& sandbox,
                   const std::shared_ptr<WriteOutcome>& outcome, const Result<>& result)
{
    if (!result && !outcome->conflicts.empty())
        return call.failWith(result.error(),
                             api::encodeAny(api::ErrorData{.conflicts = conflictsOf(outcome->conflicts)}));
    if (!result)
        return call.fail(result.error());
    const auto reply = [call, outcome] { call.replyEncoded(outcome->written.reply); };
    const WriteEvent& event = outcome->written.event;
    if (std::holds_alternative<std::monostate>(event))
        return reply();
    if (const auto* exported = std::get_if<api::ExportEvent>(&event)) {
        sandbox->noteExport();
        if (exported->folder.empty())
            passOnCaches(context.services, *sandbox);
    }
    std::visit(
        [&]<typename Event>(const Event& fields) {
            if constexpr (!std::is_same_v<Event, std::monostate>)
                sandbox->recorder()->record(fields);
        },
        event);
    const auto recount = [&context, sandbox, reply] { context.counter.recount(sandbox, reply); };
    if (std::holds_alternative<api::UndoEvent>(event))
        passUndoToForks(context.registry, sandbox, recount);
    else // An editor's copy follows first.
        sandbox->afterEdits(recount);
}

} // namespace

void answerEncodedWrite(Context& context, const rpc::Call& call, const WriteJob& job, EncodedWrite work)
{
    const auto outcome = std::make_shared<WriteOutcome>();
    const supervisor::AccessWork run = [outcome, work = std::move(work), cancellation = call.cancellation()](
                                           review::Review& review, const review::Access& access) -> Result<> {
        const sys::CancellationScope scope(cancellation);
        auto written = work(review, access);
        if (!written && written.error().code() == Error::Code::Conflict)
            outcome->conflicts = review.conflicts();
        outcome->written = TRY(std::move(written));
        return {};
    };
    const auto sandbox = job.sandbox;
    const loop::Done<> done = [=, &context](const Result<>& result) {
        concludeWrite(context, call, sandbox, outcome, result);
    };

    // A stopped sandbox is not started for work that is no longer wanted.
    if (job.needs == Needs::Commands && !call.cancellation().isRequested())
        withCommands(context.services, context.lifecycle, sandbox, job.caller, run, done);
    else if (job.needs == Needs::Sandbox)
        withAccess(sandbox, run, done);
    else if (job.needs == Needs::LastExport)
        sandbox->withReview(std::bind_front(inLastExported, run), done);
    else
        sandbox->withReviewOf(job.piece, [run](review::Review& review) { return run(review, {}); }, done);
}

} // namespace paddock::features
