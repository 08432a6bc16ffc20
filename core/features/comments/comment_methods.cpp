#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/comments/following.h"
#include "core/features/comments/looks.h"
#include "core/features/comments/methods.h"
#include "core/features/common/values.h"
#include "core/files/git/text.h"
#include "core/files/review/contents.h"
#include "core/setup/agents/invocation.h"
#include "core/supervisor/turns/texts.h"

#include <algorithm>

namespace paddock::features {
namespace {

using comments::CommentBook;
using supervisor::Files;

constexpr std::size_t mostComments = 1000;
constexpr std::size_t longestComment = 10'000;
constexpr std::size_t mostQuoted = 6;
constexpr std::size_t longestQuoted = 200;

Result<CommentBook> bookOf(Files& files)
{
    return CommentBook::open(TRY(files.workspace())->folder);
}

/// Runs `Result<Reply> change(Files&, CommentBook&)`, stores the book, and tells the clients.
template <typename Change, typename Then>
void changeBook(const supervisor::SandboxPtr& sandbox, Change change, Then done)
{
    using Outcome = std::invoke_result_t<Change, Files&, CommentBook&>;
    sandbox->withFiles(
        [change = std::move(change)](Files& files) -> Outcome {
            auto book = TRY(bookOf(files));
            auto reply = TRY(change(files, book));
            TRY(book.save());
            return reply;
        },
        [sandbox, done = std::move(done)](const Outcome& outcome) {
            done(outcome);
            if (outcome && !sandbox->isRemoved())
                sandbox->noteNeighbourChanged();
        });
}

Result<std::string> commentTextOf(const std::string& given)
{
    std::string words(text::trim(given));
    if (words.empty() || words.size() > longestComment)
        return fail(Error::Code::Invalid, "a comment is some text of at most 10,000 bytes");
    return words;
}

Result<std::vector<std::string>> quoteOf(std::string_view content, const api::Comment& comment)
{
    if (content.size() > review::largestCompared || diff::isBinary(content))
        return fail(Error::Code::Invalid,
                    text::visible(comment.path) + " is binary or very large, and has no lines to comment on");
    std::vector<std::string> quote;
    for (int number = 1; number <= comment.line; ++number) {
        if (content.empty())
            return fail(Error::Code::NotFound,
                        text::visible(comment.path) + " has no line " + std::to_string(comment.line));
        const auto line = diff::takeLine(content);
        if (number >= comment.firstLine && quote.size() < mostQuoted)
            quote.push_back(turns::startOf(line.substr(0, line.find_last_not_of("\r\n") + 1), longestQuoted));
    }
    return quote;
}

Result<> listComments(Context& context, const rpc::CallOf<api::CommentList>& call)
{
    TRY(context.registry.find(call->sandbox))
        ->withFiles(
            [at = call->at](Files& files) -> Result<std::vector<api::Comment>> {
                auto book = TRY(bookOf(files));
                return comments::followAll(files, book, at);
            },
            [call](const Result<std::vector<api::Comment>>& all) { call.answer(all); });
    return {};
}

Result<> addComment(Context& context, const rpc::CallOf<api::CommentAdd>& call)
{
    const api::Comment given{.work = call->work,
                             .path = call->path,
                             .firstLine = call->firstLine.value_or(call->line),
                             .line = call->line,
                             .fate = call->removed ? api::LinesFate::Removed : api::LinesFate::Same,
                             .text = TRY(commentTextOf(call->text)),
                             .written = {text::nowMs()}};
    if (given.firstLine > given.line)
        return fail(Error::Code::Invalid, "a comment's first line cannot come after its last");
    changeBook(
        TRY(context.registry.find(call->sandbox)),
        [given, seen = call->content, isOld = call->removed](Files& files,
                                                             CommentBook& book) -> Result<api::Comment> {
            if (book.comments.size() >= mostComments)
                return fail(Error::Code::Limit, "the sandbox has 1,000 comments; delete some first");
            const auto content =
                seen ? seen->data : TRY(comments::sideOf(files, given.work, given.path, isOld));
            api::Comment comment = given;
            comment.id = ++book.lastId;
            comment.quote = TRY(quoteOf(content, comment));
            auto hash = TRY(book.keep(content));
            book.comments.push_back({comment, std::move(hash)});
            return comment;
        },
        [call](const Result<api::Comment>& added) { call.answer(added); });
    return {};
}

Result<> editComment(Context& context, const rpc::CallOf<api::CommentEdit>& call)
{
    changeBook(
        TRY(context.registry.find(call->sandbox)),
        [edit = *call](Files& /*files*/, CommentBook& book) -> Result<api::Empty> {
            api::Comment& comment = TRY(book.find(edit.id))->comment;
            if (const auto words = TRY(commentTextOf(edit.text.value_or(comment.text)));
                std::exchange(comment.text, words) != words) {
                comment.sent = {};
                comment.resolved = false;
            }
            comment.resolved = edit.resolved.value_or(comment.resolved);
            return api::Empty();
        },
        [call](const Result<api::Empty>& edited) { call.answer(edited); });
    return {};
}

Result<> removeComment(Context& context, const rpc::CallOf<api::CommentRemove>& call)
{
    changeBook(
        TRY(context.registry.find(call->sandbox)),
        [id = call->id](Files& /*files*/, CommentBook& book) -> Result<api::Empty> {
            const auto* stored = TRY(book.find(id));
            book.comments.erase(book.comments.begin() + (stored - book.comments.data()));
            return api::Empty();
        },
        [call](const Result<api::Empty>& removed) { call.answer(removed); });
    return {};
}

/// Comments on their way to the agent.
struct Batch {
    std::string prompt = api::CommentSend::lead;
    std::vector<api::Comment> comments;
    comments::Look look;
};

std::string paragraphOf(Files& files, const api::Comment& comment)
{
    std::string words = text::visible(placeOf(comment));
    if (const auto review = files.review(); review && !comment.work.empty())
        if (const auto piece = files.gitWork.pieceOf(**review, comment.work))
            words += " in " + text::visible(piece->title);
    words += comment.fate == api::LinesFate::Removed   ? " (removed)"
             : comment.fate == api::LinesFate::Gone    ? " (deleted since)"
             : comment.fate == api::LinesFate::Changed ? " (edited since)"
                                                       : "";
    for (std::string line : comment.quote) {
        for (std::size_t tab = 0; (tab = line.find('\t', tab)) != std::string::npos;)
            line.replace(tab, 1, 4, ' ');
        words += "\n> " + text::visible(line);
    }
    return words + '\n' + comment.text;
}

Result<Batch> gatherUnsent(Files& files, const snapshots::Pause& pause)
{
    auto book = TRY(bookOf(files));
    Batch batch;
    for (auto& comment : TRY(comments::followAll(files, book, std::string(snapshots::nowPoint)))) {
        if (!comment.isUnsent())
            continue;
        const auto paragraph = "\n\n" + paragraphOf(files, comment);
        if (batch.prompt.size() + paragraph.size() > agents::longestTask)
            break;
        batch.prompt += paragraph;
        batch.comments.push_back(std::move(comment));
    }
    if (batch.comments.empty())
        return fail(Error::Code::State, "no comment waits to be sent; write one first");
    batch.look = TRY(comments::lookBeforeSending(files, pause));
    return batch;
}

Result<std::vector<std::int64_t>> markSent(const Batch& batch, Files& /*files*/, CommentBook& book)
{
    std::vector<std::int64_t> ids;
    for (const auto& comment : batch.comments) {
        ids.push_back(comment.id);
        // One that was reworded meanwhile has yet to be sent.
        if (const auto stored = book.find(comment.id); stored && (*stored)->comment.text == comment.text)
            (*stored)->comment.sent = {text::nowMs()};
    }
    book.look = batch.look;
    book.earlierLook.reset();
    return ids;
}

void sendBatch(const PromptSender& sendPrompt, const supervisor::SandboxPtr& sandbox,
               const rpc::CallOf<api::CommentSend>& call, const Batch& batch)
{
    const auto onSent = [weak = std::weak_ptr(sandbox), call, batch](const Result<>& sent) {
        const auto receiver = weak.lock();
        if (!sent)
            return call.fail(sent.error());
        if (!receiver)
            return;
        changeBook(receiver, std::bind_front(markSent, batch),
                   [receiver, call](const Result<std::vector<std::int64_t>>& ids) {
                       if (ids)
                           call.reply({*ids, sandboxOf(*receiver)});
                       else
                           call.fail({ids.error().code(), "the comments were sent, but are not marked so: " +
                                                              ids.error().message()});
                   });
    };
    if (const auto begun =
            sendPrompt(call, {sandbox->name(), batch.prompt, call->context, call->terminal}, onSent);
        !begun)
        call.fail(begun.error());
}

Result<> sendComments(Context& context, const PromptSender& sendPrompt,
                      const rpc::CallOf<api::CommentSend>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    sandbox->whenSettled([=] {
        sandbox->withFiles([pause = sandbox->pauser()](Files& files) { return gatherUnsent(files, pause); },
                           [=](const Result<Batch>& batch) {
                               if (batch)
                                   sendBatch(sendPrompt, sandbox, call, *batch);
                               else
                                   call.fail(batch.error());
                           });
    });
    return {};
}

Result<> findPoints(Context& context, const rpc::CallOf<api::ReviewPoints>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    sandbox->withFiles([id = sandbox->id(), looked = call->looked](
                           Files& files) { return comments::pointsOf(files, id, looked); },
                       [call](const Result<api::ReviewPoints::Reply>& points) { call.answer(points); });
    return {};
}

} // namespace

void addCommentMethods(rpc::Router& router, Context& context, PromptSender sendPrompt)
{
    router.add(listComments, context);
    router.add(addComment, context);
    router.add(editComment, context);
    router.add(removeComment, context);
    router.add(findPoints, context);
    router.add<api::CommentSend>([&context, sendPrompt = std::move(sendPrompt)](const auto& call) {
        return sendComments(context, sendPrompt, call);
    });
}

} // namespace paddock::features
