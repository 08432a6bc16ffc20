#include "core/api/context.h"

#include "core/text/bytes.h"

#include <nlohmann/json.hpp>

namespace paddock::api {
namespace {

Json changeJson(const review::Change& change)
{
    Json flags = Json::array();
    for (const auto& flag : change.flags)
        flags.push_back({{"id", flag.id}, {"message", flag.message}});
    Json hunks = Json::array();
    for (const auto& hunk : change.hunks) {
        hunks.push_back({{"id", hunk.id}, {"old_start", hunk.oldStart}, {"old_lines", hunk.oldLines},
                         {"new_start", hunk.newStart}, {"new_lines", hunk.newLines}, {"heading", hunk.heading}});
        if (!hunk.lines.empty())
            hunks.back()["lines"] = hunk.lines;
    }
    const auto mode = [](std::uint32_t bits) { return bits == 0 ? Json() : Json(review::modeName(bits)); };
    return {{"path", change.path},
            {"old_path", protocol::textOrNull(change.oldPath)},
            {"status", review::statusName(change.status)},
            {"version", change.version},
            {"old_mode", mode(change.oldMode)},
            {"new_mode", mode(change.newMode)},
            {"added", change.added},
            {"removed", change.removed},
            {"summary", protocol::textOrNull(change.summary)},
            {"flags", flags},
            {"ignored", change.ignored},
            {"files", change.files},
            {"selected", change.selected},
            {"conflict", change.conflict},
            {"hunks", hunks}};
}

/// Computes and encodes the answer on the sandbox's strand, since a review can be large.
Result<> answerFromReview(Context& context, const rpc::Call& call, std::function<Result<Json>(review::Review&)> read)
{
    TRY(context.sandboxOf(call))
        ->withReview([read = std::move(read)](review::Review& review) -> Result<std::string> { return protocol::encode(TRY(read(review))); },
                     [call](const Result<std::string>& answer) {
                         if (answer)
                             call.replyEncoded(*answer);
                         else
                             call.fail(answer.error());
                     });
    return {};
}

Result<> exportFiles(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    review::ExportRequest request;
    request.dryRun = TRY(call.params().flag("dry_run"));
    if (call.params().has("files"))
        request.selection.files.emplace();
    for (const auto& file : TRY(call.params().objects("files"))) {
        auto& choice = request.selection.files->emplace_back();
        choice.path = TRY(file.text("path"));
        choice.version = TRY(file.text("version", ""));
    }
    sandbox->withReview([request](review::Review& review) { return review.exportChanges(request); },
                        [&context, call, sandbox, dryRun = request.dryRun](const Result<review::Exported>& result) {
                            if (!result)
                                return call.fail(result.error());
                            Json answer{{"exported", result->exported}, {"left", Json::array()}};
                            for (const auto& left : result->left)
                                answer["left"].push_back({{"path", left.path}, {"reason", left.reason}});
                            if (dryRun || result->exported.empty())
                                return call.reply(answer);
                            ++sandbox->record.exports;
                            sandbox->recorder->record("export", {{"paths", result->exported}});
                            context.counter.recount(sandbox, [call, answer] { call.reply(answer); });
                        });
    return {};
}

} // namespace

void addReviewMethods(rpc::Router& router, Context& context)
{
    router.add("review.changes", "sandbox", [&](const rpc::Call& call) {
        return answerFromReview(context, call, [](review::Review& review) -> Result<Json> {
            const auto found = TRY(review.changes());
            Json answer{{"changes", Json::array()}, {"notes", found.notes}};
            for (const auto& change : found.changes)
                answer["changes"].push_back(changeJson(change));
            return answer;
        });
    });
    router.add("review.file", "sandbox path", [&](const rpc::Call& call) -> Result<> {
        const auto path = TRY(call.params().text("path"));
        return answerFromReview(context, call, [path](review::Review& review) -> Result<Json> { return changeJson(TRY(review.file(path))); });
    });
    router.add("review.patch", "sandbox", [&](const rpc::Call& call) {
        return answerFromReview(context, call, [](review::Review& review) -> Result<Json> {
            const auto patch = TRY(review.patch());
            return Json{{"patch", text::toBase64(patch)}};
        });
    });
    router.add("review.export", "sandbox files dry_run", std::bind_front(exportFiles, std::ref(context)));
}

} // namespace paddock::api
