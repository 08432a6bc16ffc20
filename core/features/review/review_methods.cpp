#include "core/api/types/file_events.h"
#include "core/features/common/per_peer.h"
#include "core/features/common/review_values.h"
#include "core/features/review/message_writer.h"
#include "core/features/review/methods.h"
#include "core/features/review/neighbours.h"
#include "core/features/review/selection.h"
#include "core/files/transfer/branch.h"
#include "core/files/workspace/archive.h"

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
};

/// Computes and encodes the answer on the sandbox's strand, since a review can be large.
void answerFromReview(const rpc::Call& call, const supervisor::SandboxPtr& sandbox, const std::string& piece,
                      std::function<Result<std::string>(review::Review&)> read)
{
    sandbox->withReviewOf(piece, std::move(read), [call](const Result<std::string>& answer) {
        if (answer)
            call.replyEncoded(*answer);
        else
            call.fail(answer.error());
    });
}

Result<std::string> encodedChanges(const Neighbours& neighbours, turns::DependencyWords words,
                                   const MessageWriter& writer, bool shown, review::Review& review)
{
    auto found = TRY(review.changes());
    if (shown)
        ignore(review.markShown(found.changes));
    api::ReviewChanges::Reply reply{.notes = found.notes,
                                    .discarded = found.discarded,
                                    .branch = found.branch,
                                    .destination = found.destination};
    std::vector<std::string> selected;
    reply.changes.reserve(found.changes.size());
    for (auto& change : found.changes) {
        if (change.selected)
            selected.push_back(change.path);
        reply.changes.push_back(changeOf(std::move(change), words));
    }
    neighbours.mark(review, reply.changes);
    reply.message = writer.propose(review, selected);
    if (const auto& undo = found.undo)
        reply.undo = api::ReviewChanges::Undo{{undo->time}, undo->paths, undo->branch};
    return api::encodeText(reply);
}

Result<> listChanges(Context& context, const rpc::CallOf<api::ReviewChanges>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    answerFromReview(call, sandbox, call->work,
                     std::bind_front(encodedChanges, Neighbours(context, *sandbox),
                                     turns::DependencyWords(context.services, sandbox->id()),
                                     MessageWriter(context, *sandbox), call->shown));
    return {};
}

Result<std::string> encodedFile(const Neighbours& neighbours, turns::DependencyWords words,
                                const std::string& path, review::Review& review)
{
    auto change = changeOf(TRY(review.file(path)), words);
    neighbours.mark(review, {&change, 1});
    if (auto encoded = api::encodeText(change); encoded.size() <= largestReviewReply)
        return encoded;
    change.hunks.clear();
    change.summary = "Too many changed lines to show";
    return api::encodeText(change);
}

Result<> readChangedFile(Context& context, const rpc::CallOf<api::ReviewFile>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    answerFromReview(call, sandbox, call->work,
                     std::bind_front(encodedFile, Neighbours(context, *sandbox),
                                     turns::DependencyWords(context.services, sandbox->id()), call->path));
    return {};
}

Result<> readContent(Context& context, const rpc::CallOf<api::ReviewContent>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto side = call->side == api::Side::Old   ? review::Side::Old
                      : call->side == api::Side::New ? review::Side::New
                                                     : review::Side::Project;
    answerFromReview(
        call, sandbox, call->work,
        [side, path = call->path, version = call->version](review::Review& review) -> Result<std::string> {
            api::FileContent content;
            content.data.data = TRY(review.content(path, side, version));
            return api::encodeText(content);
        });
    return {};
}

Result<> listGitWork(Context& context, const rpc::CallOf<api::ReviewWork>& call)
{
    using Found = supervisor::GitWork::Found;
    TRY(context.registry.find(call->sandbox))
        ->withFiles(
            [cancellation = call.cancellation()](supervisor::Files& files) -> Result<Found> {
                const sys::CancellationScope scope(cancellation);
                return files.gitWork.find(*TRY(files.review()));
            },
            [call](const Result<Found>& found) {
                if (found)
                    call.reply(gitWorkOf(found->pieces));
                else
                    call.fail(found.error());
            });
    return {};
}

Result<> discardGitWork(Context& context, const rpc::CallOf<api::ReviewDiscardWork>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    sandbox->withFiles(
        [id = call->work, undo = call->undo](supervisor::Files& files) -> Result<> {
            return setDiscarded(TRY(files.gitWork.pieceOf(*TRY(files.review()), id)), !undo);
        },
        [sandbox, call](const Result<>& outcome) {
            if (outcome && call->undo)
                sandbox->recorder()->record(api::UndiscardEvent{.work = call->work});
            else if (outcome)
                sandbox->recorder()->record(api::DiscardEvent{.work = call->work});
            call.finish(outcome);
        });
    return {};
}

void sendPatchPage(const rpc::CallOf<api::ReviewPatch>& call, PendingPatch* patch, std::size_t offset)
{
    const api::ReviewPatch::Reply page{.patch = {patch->bytes.substr(offset, patchPage)},
                                       .size = patch->bytes.size(),
                                       .exported = patch->chosen.exported,
                                       .left = leftOutOf(patch->chosen.left)};
    if (offset + patchPage >= patch->bytes.size())
        delete patch;
    call.reply(page);
}

Result<> readPatch(Context& context, PerPeer<PendingPatch>& patches,
                   const rpc::CallOf<api::ReviewPatch>& call)
{
    const auto pending = [call, &patches] { return patches.find(*call.peer()); };
    if (const std::size_t offset = call->offset) {
        if (!pending() || offset > pending()->bytes.size())
            return fail(Error::Code::Invalid,
                        "there is no patch to go on with at that offset; start again at 0");
        sendPatchPage(call, pending(), offset);
        return {};
    }

    using Made = std::pair<std::string, review::Exported>;
    const auto send = [call, &patches](Result<Made> made) {
        if (!made || !call.peer())
            return made ? void() : call.fail(made.error());
        auto* patch = patches.replace(*call.peer(), new PendingPatch(call.peer()));
        std::tie(patch->bytes, patch->chosen) = std::move(*made);
        sendPatchPage(call, patch, 0);
    };
    const auto selection = selectionOf(call->selection);
    const bool toExport = selection.files || call->selected;
    const auto sandbox = context.registry.find(call->sandbox);
    if (sandbox) {
        (*sandbox)->withReviewOf(
            call->work,
            [selection, toExport, recorder = (*sandbox)->recorder()](review::Review& review) -> Result<Made> {
                Made made;
                made.first =
                    TRY(toExport ? review.patch(selection, made.second) : review.patch(&made.second.left));
                if (toExport)
                    recorder->record(api::PatchEvent{made.second.exported});
                return made;
            },
            send);
        return {};
    }

    auto& services = context.services;
    services.flushStore([=, &services] {
        const auto id = database::findRemoved(services.store.reader, call->sandbox);
        if (!id || !*id || toExport || !call->work.empty())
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
    router.add(listChanges, context);
    router.add(readChangedFile, context);
    router.add(listGitWork, context);
    router.add(discardGitWork, context);
    router.add(readContent, context);
    router.add<api::ReviewPatch>([&context, patches = std::make_shared<PerPeer<PendingPatch>>()](
                                     const auto& call) { return readPatch(context, *patches, call); });
    for (const auto add :
         {addExportMethods, addInboundMethods, addMessageMethods, addOriginMethods, addRevealMethods})
        add(router, context);
    followNeighbours(context.registry);
}

} // namespace paddock::features
