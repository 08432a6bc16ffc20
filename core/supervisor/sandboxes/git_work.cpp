#include "core/supervisor/sandboxes/git_work.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/files/git_work/memory_saver.h"
#include "core/files/git_work/pulled.h"
#include "core/files/git_work/temporary.h"
#include "core/files/git_work/uniqueness.h"
#include "core/files/review/repository.h"
#include "core/files/review/routing.h"
#include "core/files/snapshots/worktree_pairs.h"
#include "core/supervisor/sandboxes/inspection.h"

#include <algorithm>

namespace paddock::supervisor {

using git_work::Piece;

namespace {

/// The home comes first.
std::vector<git_work::Place> ownPlaces(const workspace::Workspace& workspace)
{
    const auto home = sys::realPath(workspace.options.home).value_or(workspace.options.home);
    auto places = git_work::temporaryPlaces(workspace);
    places.insert(places.begin(), {home, workspace.folder + "/home"});
    return places;
}

} // namespace

std::vector<git_work::Place> GitWork::placesOf(const workspace::Workspace& workspace) const
{
    auto places = ownPlaces(workspace);
    const auto home = places.front().inside;
    // Sandboxes that were made before each had a home of its own wrote there.
    places.push_back(
        {home, m_services.planner.projectFolder(workspace.project) + "/home", workspace.folder + "/home"});
    return places;
}

namespace {

struct LookedAt {
    review::Review* review;
    std::unique_ptr<review::Trees> trees;
    git_work::Checkouts checkouts;
};

/// All share the places. A repository there is looked at with the first that takes it for its concern.
Result<std::vector<LookedAt>> lookAtRepositories(review::Review& review,
                                                 const std::vector<git_work::Place>& places)
{
    std::vector<LookedAt> all;
    for (auto* each : TRY(repositoriesOf(review))) {
        auto trees = TRY(review::Trees::take(each->context()));
        auto checkouts = TRY(findCheckouts(*trees, places));
        for (const auto& earlier : all)
            std::erase_if(checkouts.all, [&](const git_work::Checkout& checkout) {
                return std::ranges::count(earlier.checkouts.all, checkout.gitFolder,
                                          &git_work::Checkout::gitFolder) > 0;
            });
        all.push_back({each, std::move(trees), std::move(checkouts)});
    }
    return all;
}

bool isPieceOf(const review::Context& repository, const Piece& piece)
{
    return sys::parentPath(piece.folder) == git_work::piecesFolder(repository.workspace);
}

} // namespace

Result<GitWork::Answer> GitWork::ask(review::Trees& trees, const git_work::Checkouts& checkouts,
                                     const std::string& folder)
{
    auto pieces =
        search(trees, checkouts, folder, std::bind_front(inspect, std::ref(m_services), m_searchPath));
    TRY(sys::checkCancelled());
    if (!pieces)
        return Answer{.pieces = {{.id = "unknown",
                                  .title = "the project's repositories",
                                  .problem = pieces.error().message()}}};
    return Answer{checkouts.fingerprint, trees.context.ledger.heads, std::move(*pieces)};
}

Result<GitWork::Found> GitWork::find(review::Review& review)
{
    const auto held = TRY(holdWorktrees());
    const auto repositories = TRY(lookAtRepositories(review, placesOf(review.context().workspace)));
    Answer now{.fingerprint = 0};
    for (const auto& [each, trees, checkouts] : repositories) {
        now.fingerprint = now.fingerprint && checkouts.fingerprint
                              ? std::optional(*now.fingerprint * 31 + *checkouts.fingerprint)
                              : std::nullopt;
        for (const auto& [checkout, head] : each->context().ledger.heads)
            now.heads[sys::joinPath(each->context().prefix, checkout)] = head;
    }
    if (!m_last || !m_last->fingerprint || m_last->fingerprint != now.fingerprint ||
        m_last->heads != now.heads) {
        m_last.reset();
        for (const auto& [each, trees, checkouts] : repositories) {
            const auto folder = git_work::piecesFolder(each->context().workspace);
            auto answer = TRY(ask(*trees, checkouts, folder));
            if (!answer.fingerprint)
                now.fingerprint.reset();
            for (auto& piece : answer.pieces) {
                if (piece.folder.empty())
                    piece.folder = sys::joinPath(folder, piece.id);
                now.pieces.push_back(std::move(piece));
            }
        }
        m_last = std::move(now);
    }

    Found found;
    for (const auto& [each, trees, checkouts] : repositories) {
        const auto& context = each->context();
        std::vector<Piece> pieces;
        std::ranges::copy_if(m_last->pieces, std::back_inserter(pieces),
                             std::bind_front(isPieceOf, std::cref(context)));
        std::ranges::move(TRY(returnedPieces(*each, pieces)), std::back_inserter(pieces));
        if (!pieces.empty() || repositories.size() > 1) {
            auto changes = TRY(review::Repository(*each).work()).paths;
            if (!pieces.empty()) {
                TRY(takeOutPulled(*trees, pieces, changes));
                TRY(judge(*trees, context.workspace, checkouts, changes, pieces));
            }
            if (!found.ownChanges)
                found.ownChanges.emplace();
            addPaths(*found.ownChanges, context, changes);
        }
        for (auto& piece : pieces) {
            for (auto& path : piece.paths)
                path = sys::joinPath(context.prefix, path);
            if (!context.prefix.empty())
                piece.title += " in " + context.prefix;
            found.pieces.push_back(std::move(piece));
        }
        found.touchesGit = found.touchesGit || checkouts.touchesGit;
    }
    return found;
}

Result<bool> GitWork::isInSnapshot(review::Review& snapshot, const workspace::Workspace& live)
{
    const auto trees = TRY(review::Trees::take(snapshot.context()));
    auto unpacked = snapshot.context().workspace;
    unpacked.folder = sys::parentPath(unpacked.upper);
    const auto checkouts = TRY(git_work::findCheckouts(*trees, ownPlaces(unpacked)));
    const auto folder = live.folder + "/git-work.snapshot";
    auto answer = ask(*trees, checkouts, folder);
    if (answer)
        std::erase_if(answer->pieces, [](const Piece& piece) { return piece.kind == Piece::Kind::Pulled; });
    const auto judged = answer ? judge(*trees, live, checkouts, {}, answer->pieces) : fail(answer.error());
    ignore(sys::removeTree(folder));
    TRY(Result<>(judged));
    return std::ranges::any_of(answer->pieces, &Piece::isWork);
}

Result<> GitWork::keepOrigins(const workspace::Workspace& workspace)
{
    const auto held = TRY(holdWorktrees());
    return snapshots::keepOrigins(workspace, m_services.lockedFiles.get(),
                                  std::bind_front(inspect, std::ref(m_services), m_searchPath));
}

Result<Piece> GitWork::pieceOf(review::Review& review, const std::string& id)
{
    const bool isKnown = m_last && std::ranges::count(m_last->pieces, id, &Piece::id) > 0;
    const auto pieces = isKnown ? m_last->pieces : TRY(find(review)).pieces;
    const auto piece = std::ranges::find(pieces, id, &Piece::id);
    if (piece == pieces.end())
        return fail(Error::Code::Invalid, "the sandbox has no work with the id \"" + text::visible(id) +
                                              "\"; `paddock diff` lists what it has");
    return *piece;
}

Result<std::unique_ptr<review::Review>> GitWork::reviewOf(review::Review& review, const std::string& id)
{
    const auto piece = TRY(pieceOf(review, id));
    for (auto* sibling : TRY(review.context().siblings()))
        if (isPieceOf(sibling->context(), piece))
            return git_work::reviewOf(*sibling, piece);
    return git_work::reviewOf(review, piece);
}

Result<std::shared_ptr<void>> GitWork::returnWorktrees(const workspace::Workspace& workspace, int root)
{
    TRY(git_work::returnWorktrees(workspace, m_services.lockedFiles.get(), root));
    return keepSavingWorktrees(workspace, root);
}

Result<std::shared_ptr<void>> GitWork::keepSavingWorktrees(const workspace::Workspace& workspace, int root)
{
    m_saver = std::make_shared<git_work::MemorySaver>(
        workspace, m_services.lockedFiles, TRY(sys::openBeneath(root, "dev/shm", O_RDONLY | O_DIRECTORY)));
    return std::shared_ptr<void>(nullptr, [saver = m_saver](void*) { saver->stop(); });
}

Result<std::unique_lock<std::mutex>> GitWork::holdWorktrees()
{
    return m_saver ? m_saver->saveAndHold() : std::unique_lock<std::mutex>();
}

Result<> GitWork::saveWorktrees(review::Review& review, int root)
{
    // This also drops the copy of one that has been deleted.
    ignore(holdWorktrees());
    if (m_saver)
        m_saver->stop();
    const auto trees = TRY(review::Trees::take(review.context()));
    return git_work::saveWorktrees(*trees, placesOf(review.context().workspace), root);
}

} // namespace paddock::supervisor
