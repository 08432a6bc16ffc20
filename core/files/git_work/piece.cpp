#include "core/files/git_work/piece.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/files/review/context.h"

#include <algorithm>
#include <array>

namespace paddock::git_work {
namespace {

workspace::Workspace workspaceOf(workspace::Workspace workspace, const Piece& piece)
{
    workspace.folder = piece.folder;
    workspace.upper = piece.after();
    workspace.lower.insert(workspace.lower.begin(), piece.before());

    return workspace;
}

} // namespace

std::string_view nameOf(Piece::Kind kind)
{
    constexpr std::array<std::string_view, 9> names{"head",     "branch", "ref",    "stash",  "staged",
                                                    "worktree", "files",  "pulled", "unknown"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string piecesFolder(const workspace::Workspace& workspace)
{
    return workspace.folder + "/git-work";
}

Result<std::unique_ptr<review::Review>> reviewOf(review::Review& sandbox, const Piece& piece)
{
    if (piece.kind == Piece::Kind::Unknown)
        return fail(Error::Code::State, "git cannot read " + text::visible(piece.title) + " (" +
                                            text::visible(piece.problem) +
                                            "); look at it with `paddock exec`");
    auto& whole = sandbox.context();
    TRY(whole.prepare());
    auto review = std::make_unique<review::Review>(workspaceOf(whole.workspace, piece), whole.locked);
    auto& context = review->context();
    context.prefix = whole.prefix;
    context.ignoresNothing = true;
    context.piecesLayers = 1;
    TRY(context.prepare());
    context.ledger.heads = whole.ledger.heads;
    if (!piece.start.empty())
        context.ledger.heads[piece.checkout] = piece.start;
    return review;
}

Result<> setDiscarded(const Piece& piece, bool discarded)
{
    if (piece.kind == Piece::Kind::Unknown)
        return fail(Error::Code::State,
                    "git cannot read " + text::visible(piece.title) + ", so it cannot be discarded");
    TRY(sys::makeFolders(piece.folder + "/review"));
    return sys::replaceFile(piece.folder + "/review/discarded", discarded ? piece.version : "");
}

bool isDiscarded(const Piece& piece)
{
    return !piece.version.empty() &&
           sys::readFile(piece.folder + "/review/discarded").value_or("") == piece.version;
}

Result<std::vector<Piece>> returnedPieces(review::Review& sandbox, const std::vector<Piece>& inGit)
{
    std::vector<Piece> returned;
    for (const auto& review : exportedReviews(sandbox.context().workspace, sandbox.context().locked)) {
        auto& context = review->context();
        Piece piece{.id = sys::baseName(context.workspace.folder),
                    .kind = Piece::Kind::Files,
                    .folder = context.workspace.folder};
        if (std::ranges::count(inGit, piece.id, &Piece::id) > 0)
            continue;
        context.ignoresNothing = true;
        auto work = TRY(review->work());
        piece.version = std::to_string(work.fingerprint);
        if (!work.lostBranch.empty()) {
            piece.title = "what went to the deleted branch " + work.lostBranch;
            for (const auto& [path, baseline] : context.ledger.baselines)
                piece.paths.push_back(path);
        } else if (!context.ledger.undone.empty()) {
            piece.title = "an export that was taken back";
            piece.paths = std::move(work.paths);
        }
        if (!piece.paths.empty())
            returned.push_back(std::move(piece));
    }
    return returned;
}

std::vector<std::unique_ptr<review::Review>>
exportedReviews(const workspace::Workspace& workspace, const std::shared_ptr<workspace::LockedFiles>& locked)
{
    std::vector<std::unique_ptr<review::Review>> reviews;
    const auto folder = sys::openFolder(piecesFolder(workspace));
    if (!folder)
        return reviews;
    for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>())) {
        const Piece piece{.folder = piecesFolder(workspace) + '/' + entry.name};
        if (sys::exists(piece.folder + "/review/blobs") && sys::makeFolders(piece.before()) &&
            sys::makeFolders(piece.after()))
            reviews.push_back(std::make_unique<review::Review>(workspaceOf(workspace, piece), locked));
    }
    return reviews;
}

} // namespace paddock::git_work
