#include "core/features/common/review_values.h"

#include "core/base/text/bytes.h"
#include "core/features/common/values.h"
#include "core/files/transfer/editor_copy.h"
#include "core/supervisor/lifecycle/snapshotting.h"
#include "core/supervisor/sandboxes/homes.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

constexpr std::size_t mostConflictText = 4 << 20;

Json conflictsJson(const std::vector<review::Conflict>& conflicts)
{
    Json list = Json::array();
    std::size_t text = 0;
    for (const auto& conflict : conflicts) {
        Json regions = Json::array();
        for (const auto& region : conflict.regions) {
            text += region.ours.size() + region.theirs.size();
            if (text <= mostConflictText)
                regions.push_back({{"line", region.line},
                                   {"mine", conflict.intoSandbox ? region.theirs : region.ours},
                                   {"theirs", conflict.intoSandbox ? region.ours : region.theirs}});
        }
        Json choices = Json::array();
        if (conflict.canTake || !conflict.intoSandbox)
            choices.push_back("mine");
        if (conflict.canTake || conflict.intoSandbox)
            choices.push_back("theirs");
        if (conflict.canMark)
            choices.push_back("markers");
        list.push_back({{"path", conflict.path},
                        {"reason", conflict.reason},
                        {"choices", choices},
                        {"regions", regions}});
    }
    return list;
}

Result<> inLastExported(const supervisor::AccessWork& work, review::Review& own)
{
    const auto lastTime = [](review::Review& review) -> Result<std::int64_t> {
        TRY(review.context().prepare());
        const auto& exports = review.context().ledger.exports;
        return exports.empty() ? 0 : exports.back().time;
    };
    auto* last = &own;
    const auto others = git_work::exportedReviews(own.context().workspace, own.context().locked);
    for (const auto& other : others) {
        const auto time = TRY(lastTime(*other));
        last = time > TRY(lastTime(*last)) ? other.get() : last;
    }
    return work(*last, {});
}

struct WriteOutcome {
    std::optional<Written> written;
    std::vector<review::Conflict> conflicts;
};

void concludeWrite(Context& context, const rpc::Call& call, const supervisor::SandboxPtr& sandbox,
                   const WriteOutcome& outcome, const Result<>& result)
{
    if (!result && !outcome.conflicts.empty())
        return call.failWith(result.error(), {{"conflicts", conflictsJson(outcome.conflicts)}});
    if (!result)
        return call.fail(result.error());
    const auto& [reply, event, paths] = *outcome.written;
    if (event.empty())
        return call.reply(std::move(*reply));
    if (event == "export")
        ++sandbox->record.exports;
    if (event == "export" && !reply->contains("folder"))
        passOnCaches(context.services, *sandbox);
    Json fields{{"paths", paths}};
    for (const char* key : {"branch", "commit", "folder", "snapshot"})
        if (reply->contains(key))
            fields[key] = (*reply)[key];
    sandbox->recorder->record(event, std::move(fields));
    const auto recount = [&context, sandbox, call, answer = reply] {
        context.counter.recount(sandbox, [call, answer] { call.reply(std::move(*answer)); });
    };
    if (event == "undo")
        passUndoToForks(context.registry, sandbox, recount);
    else
        recount();
}

} // namespace

Json changeJson(const review::Change& change)
{
    Json flags = Json::array();
    for (const auto& flag : change.flags)
        flags.push_back({{"id", flag.id}, {"message", flag.message}, {"holds_back", flag.holdsBack}});
    Json hunks = Json::array();
    for (const auto& hunk : change.hunks) {
        hunks.push_back({{"id", hunk.id},
                         {"old_start", hunk.oldStart},
                         {"old_lines", hunk.oldLines},
                         {"new_start", hunk.newStart},
                         {"new_lines", hunk.newLines},
                         {"heading", hunk.heading}});
        if (!hunk.lines.empty())
            hunks.back()["lines"] = hunk.lines;
    }
    const auto mode = [](std::uint32_t bits) { return bits == 0 ? Json() : Json(review::modeName(bits)); };
    return {{"path", change.path},
            {"old_path", text::textOrNull(change.oldPath)},
            {"status", review::statusName(change.status)},
            {"version", change.version},
            {"old_mode", mode(change.oldMode)},
            {"new_mode", mode(change.newMode)},
            {"old_size", change.oldSize},
            {"new_size", change.newSize},
            {"old_count", change.oldCount},
            {"new_count", change.newCount},
            {"added", change.added},
            {"removed", change.removed},
            {"summary", text::textOrNull(change.summary)},
            {"flags", std::move(flags)},
            {"ignored", change.ignored},
            {"files", change.files},
            {"selected", change.selected},
            {"conflict", change.conflict},
            {"hunks", std::move(hunks)}};
}

Json gitWorkJson(const std::vector<git_work::Piece>& pieces)
{
    Json list = Json::array();
    for (const auto& piece : pieces)
        list.push_back(
            {{"id", piece.id},
             {"kind", nameOf(piece.kind)},
             {"title", piece.title},
             {"version", piece.version},
             {"commits", piece.commits},
             {"changes", piece.changes},
             {"unexported", piece.isWork},
             {"problem", piece.kind == git_work::Piece::Kind::Unknown ? Json(piece.problem) : Json()}});
    return list;
}

Json exportedJson(const review::Exported& outcome)
{
    Json answer{{"exported", outcome.exported}, {"left", Json::array()}, {"merged", outcome.merged}};
    for (const auto& left : outcome.left)
        answer["left"].push_back({{"path", left.path}, {"reason", left.reason}});
    return answer;
}

Result<review::Selection> selectionOf(const rpc::Params& params)
{
    review::Selection selection;
    selection.hunks = TRY(params.texts("hunks"));
    if (params.has("files") || params.has("hunks"))
        selection.files.emplace();
    for (const auto& file : TRY(params.objects("files"))) {
        review::FileChoice choice;
        choice.path = TRY(file.text("path"));
        choice.version = TRY(file.text("version", ""));
        // A hunk's id names its lines, so it needs no version to vouch for it.
        if (file.has("hunks"))
            std::ranges::move(TRY(file.texts("hunks")), std::back_inserter(selection.hunks));
        else
            selection.files->push_back(std::move(choice));
    }
    return selection;
}

Result<review::Resolutions> resolutionsOf(const rpc::Params& params)
{
    using enum review::Resolution;
    review::Resolutions resolutions;
    for (const auto& [path, choice] : TRY(params.textMap("resolve"))) {
        if (choice != "mine" && choice != "theirs" && choice != "markers")
            return fail(Error::Code::Invalid, "a conflict is resolved by mine, theirs or markers");
        resolutions[path] = choice == "mine" ? Project : choice == "theirs" ? Sandbox : Markers;
    }
    return resolutions;
}

Written::Written(Json json, std::string kind, std::vector<std::string> written)
    : reply(std::make_shared<Json>(std::move(json))), event(std::move(kind)), paths(std::move(written))
{}

Result<> answerWrite(Context& context, const rpc::Call& call, Needs needs, WriteWork work)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto piece = TRY(call.params().text("work", ""));
    if (!piece.empty() && needs == Needs::Commands)
        return fail(Error::Code::Invalid,
                    "only the checkout's own commits can be taken; export this as one commit");
    const auto caller = needs == Needs::Commands ? TRY(callerOf(call)) : sys::Caller();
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
    const loop::Done<> done = [=, &context](const Result<>& result) {
        concludeWrite(context, call, sandbox, *outcome, result);
    };
    afterCarrying(context, sandbox, [=, &context] {
        // A stopped sandbox is not started for work that is no longer wanted.
        if (needs == Needs::Commands && !call.cancellation().isRequested())
            withCommands(context.services, context.lifecycle, sandbox, caller, run, done);
        else if (needs == Needs::Sandbox)
            withAccess(sandbox, run, done);
        else if (needs == Needs::LastExport && !call.params().has("work"))
            sandbox->withReview(std::bind_front(inLastExported, run), done);
        else
            sandbox->withReviewOf(piece, [run](review::Review& review) { return run(review, {}); }, done);
    });
    return {};
}

void afterCarrying(Context& context, const supervisor::SandboxPtr& sandbox, std::function<void()> then)
{
    if (!sandbox->hasEditorCopy)
        return then();
    const auto carried = std::make_shared<std::vector<std::string>>();
    const auto carry = [carried](review::Review& review, const review::Access& access) -> Result<> {
        *carried = TRY(inbound::carryEdits(review, access));
        return {};
    };
    withAccess(sandbox, carry, [=, &context, then = std::move(then)](const Result<>& result) {
        auto& notices = sandbox->record.notices;
        const std::string start = "Your edits in the editor's copy have not reached the sandbox: ";
        const auto notice = result ? "" : start + text::visible(result.error().message());
        if (std::ranges::count(notices, notice) == 0) {
            const auto dropped =
                std::erase_if(notices, [&](const std::string& old) { return old.starts_with(start); });
            if (!result)
                notices.push_back(notice);
            if (!result || dropped > 0)
                context.registry.save(*sandbox);
        }
        if (carried->empty())
            return then();
        sandbox->recorder->record("edit", {{"paths", *carried}});
        context.counter.recount(sandbox, then);
    });
}

} // namespace paddock::features
