#include "core/features/common/review_values.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/review/neighbours.h"
#include "core/files/transfer/branch.h"
#include "core/files/workspace/archive.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

constexpr std::size_t patchPage = 4 << 20;
/// Leaves room for the envelope in a message of 16 MiB.
constexpr std::size_t largestReviewReply = 15 << 20;

/// A patch that a client is still fetching, so that all its pages are of the same one.
struct PendingPatch : QObject {
    using QObject::QObject;
    std::string bytes;
    review::Exported chosen;

    static constexpr const char* name = "pending patch";
};

/// Computes and encodes the answer on the sandbox's strand, since a review can be large.
Result<> answerFromReview(Context& context, const rpc::Call& call,
                          std::function<Result<std::string>(review::Review&)> read)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto piece = TRY(call.params().text("work", ""));
    afterCarrying(context, sandbox, [sandbox, call, piece, read = std::move(read)] {
        sandbox->withReviewOf(piece, read, [call](const Result<std::string>& answer) {
            if (answer)
                call.replyEncoded(*answer);
            else
                call.fail(answer.error());
        });
    });
    return {};
}

Result<std::string> encodedChanges(const Neighbours& neighbours, bool shown, review::Review& review)
{
    const auto found = TRY(review.changes());
    if (shown)
        ignore(review.markShown(found.changes));
    Json answer{{"changes", Json::array()},
                {"notes", found.notes},
                {"undo", nullptr},
                {"discarded", found.discarded},
                {"branch", text::textOrNull(found.branch)}};
    std::vector<std::string> selected;
    for (const auto& change : found.changes) {
        answer["changes"].push_back(changeJson(change));
        if (change.selected)
            selected.push_back(change.path);
    }
    neighbours.mark(review, answer["changes"]);
    answer["message"] = branch::suggestMessage(selected);
    if (const auto& undo = found.undo)
        answer["undo"] = {{"time", text::timestamp(undo->time)},
                          {"paths", undo->paths},
                          {"branch", text::textOrNull(undo->branch)}};
    return text::encodeJson(std::move(answer));
}

Result<std::string> encodedFile(const Neighbours& neighbours, const std::string& path, review::Review& review)
{
    auto change = TRY(review.file(path));
    const auto encode = [&] {
        Json one = Json::array({changeJson(change)});
        neighbours.mark(review, one);
        return text::encodeJson(std::move(one[0]));
    };
    if (auto encoded = encode(); encoded.size() <= largestReviewReply)
        return encoded;
    change.hunks.clear();
    change.summary = "Too many changed lines to show";
    return encode();
}

Result<> readContent(Context& context, const rpc::Call& call)
{
    const auto path = TRY(call.params().text("path"));
    const auto name = TRY(call.params().text("side"));
    const auto version = TRY(call.params().text("version", ""));
    if (name != "old" && name != "new" && name != "project")
        return fail(Error::Code::Invalid, "a side is old, new or project");
    const auto side = name == "old"   ? review::Side::Old
                      : name == "new" ? review::Side::New
                                      : review::Side::Project;
    return answerFromReview(context, call, [=](review::Review& review) -> Result<std::string> {
        return R"({"data":")" + text::toBase64(TRY(review.content(path, side, version))) + "\"}";
    });
}

Result<> listGitWork(Context& context, const rpc::Call& call)
{
    using Found = supervisor::GitWork::Found;
    TRY(context.sandboxOf(call))
        ->withFiles(
            [cancellation = call.cancellation()](supervisor::Files& files) -> Result<Found> {
                const sys::CancellationScope scope(cancellation);
                return files.gitWork.find(*TRY(files.review()));
            },
            [call](const Result<Found>& found) {
                if (found)
                    call.reply(gitWorkJson(found->pieces));
                else
                    call.fail(found.error());
            });
    return {};
}

Result<> discardGitWork(Context& context, const rpc::Call& call)
{
    const auto id = TRY(call.params().text("work"));
    const bool undo = TRY(call.params().flag("undo"));
    const auto sandbox = TRY(context.sandboxOf(call));
    sandbox->withFiles(
        [id, undo](supervisor::Files& files) -> Result<> {
            return setDiscarded(TRY(files.gitWork.pieceOf(*TRY(files.review()), id)), !undo);
        },
        [=](const Result<>& outcome) {
            if (outcome)
                sandbox->recorder->record(undo ? "undiscard" : "discard",
                                          {{"paths", Json::array()}, {"work", id}});
            call.finish(outcome);
        });
    return {};
}

void sendPatchPage(const rpc::Call& call, PendingPatch* patch, std::size_t offset)
{
    Json answer = exportedJson(patch->chosen);
    answer.erase("merged");
    answer["size"] = patch->bytes.size();
    answer["patch"] = text::toBase64(std::string_view(patch->bytes).substr(offset, patchPage));
    if (offset + patchPage >= patch->bytes.size())
        delete patch;
    call.reply(std::move(answer));
}

Result<> readPatch(Context& context, const rpc::Call& call)
{
    const auto pending = [call] {
        return static_cast<PendingPatch*>(
            call.peer()->findChild<QObject*>(PendingPatch::name, Qt::FindDirectChildrenOnly));
    };
    if (const std::size_t offset = TRY(call.params().integer("offset", 0, 1LL << 40, 0))) {
        if (!pending() || offset > pending()->bytes.size())
            return fail(Error::Code::Invalid,
                        "there is no patch to go on with at that offset; start again at 0");
        sendPatchPage(call, pending(), offset);
        return {};
    }

    using Made = std::pair<std::string, review::Exported>;
    const auto send = [call, pending](Result<Made> made) {
        if (!made || !call.peer())
            return made ? void() : call.fail(made.error());
        delete pending();
        auto* patch = new PendingPatch(call.peer());
        patch->setObjectName(PendingPatch::name);
        std::tie(patch->bytes, patch->chosen) = std::move(*made);
        sendPatchPage(call, patch, 0);
    };
    const auto selection = TRY(selectionOf(call.params()));
    const bool toExport = selection.files || TRY(call.params().flag("selected"));
    const auto piece = TRY(call.params().text("work", ""));
    const auto sandbox = context.sandboxOf(call);
    if (sandbox) {
        afterCarrying(context, *sandbox, [=, box = *sandbox] {
            box->withReviewOf(
                piece,
                [=, recorder = box->recorder](review::Review& review) -> Result<Made> {
                    Made made;
                    made.first = TRY(toExport ? review.patch(selection, made.second)
                                              : review.patch(&made.second.left));
                    if (toExport)
                        recorder->record("patch", {{"paths", made.second.exported}});
                    return made;
                },
                send);
        });
        return {};
    }

    auto& services = context.services;
    services.flushStore([=, &services, name = TRY(call.params().text("sandbox"))] {
        const auto id = database::findRemoved(services.store.reader, name);
        if (!id || !*id || toExport || !piece.empty())
            return call.fail(sandbox.error());
        services.workers.run(
            [archive = storage::Archive(services.places.state), id]() -> Result<Made> {
                Made made;
                made.first = TRY(archive.readDiff(**id));
                return made;
            },
            send);
    });
    return {};
}

} // namespace

void addReviewMethods(rpc::Router& router, Context& context)
{
    router.add("review.changes", "sandbox work shown", [&](const rpc::Call& call) -> Result<> {
        const bool shown = TRY(call.params().flag("shown"));
        const Neighbours neighbours(context, *TRY(context.sandboxOf(call)));
        return answerFromReview(context, call, std::bind_front(encodedChanges, neighbours, shown));
    });
    router.add("review.file", "sandbox work path", [&](const rpc::Call& call) -> Result<> {
        const auto path = TRY(call.params().text("path"));
        const Neighbours neighbours(context, *TRY(context.sandboxOf(call)));
        return answerFromReview(context, call, std::bind_front(encodedFile, neighbours, path));
    });
    router.add("review.work", "sandbox", std::bind_front(listGitWork, std::ref(context)));
    router.add("review.discard_work", "sandbox work undo",
               std::bind_front(discardGitWork, std::ref(context)));
    router.add("review.content", "sandbox work path side version",
               std::bind_front(readContent, std::ref(context)));
    router.add("review.patch", "sandbox work files hunks selected offset",
               std::bind_front(readPatch, std::ref(context)));
    for (const auto add : {addExportMethods, addInboundMethods, addOriginMethods, addStorageMethods})
        add(router, context);
}

} // namespace paddock::features
