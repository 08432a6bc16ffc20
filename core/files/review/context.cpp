#include "core/files/review/context.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/files/git/users_settings.h"
#include "core/files/review/branch_moves.h"
#include "core/files/review/routing.h"
#include "core/files/workspace/siblings.h"

#include <algorithm>
#include <cstdio>

namespace paddock::review {
namespace {

constexpr std::size_t mostRemembered = 200'000;
constexpr std::size_t mostExportsKept = 20;
constexpr std::string_view waitingLedger = "ledger.joint.json";

Result<bool> isWaiting(const std::string& path)
{
    const auto there = sys::statAt(AT_FDCWD, path);
    if (!there && there.error().errnum() != ENOENT)
        return fail(there.error());
    return there.has_value();
}

BranchMoves branchMovesOf(const Context& context)
{
    return {context.workspace.project, context.file("")};
}

} // namespace

Context::Context(workspace::Workspace ofWorkspace, std::shared_ptr<workspace::LockedFiles> lockedFiles)
    : workspace(std::move(ofWorkspace)), locked(std::move(lockedFiles)), blobs(file("blobs"))
{}

std::string Context::file(std::string_view name) const
{
    return sys::joinPath(workspace.folder + "/review", name);
}

Result<std::vector<Review*>> Context::siblings()
{
    // A start makes those that a crash kept the first start from making.
    if (sys::exists(workspace::siblingId(workspace.folder, m_siblings.size()))) {
        auto found = TRY(workspace::siblingsOf(workspace));
        for (auto at = m_siblings.size(); at < found.size(); ++at) {
            auto& sibling =
                m_siblings.emplace_back(std::make_shared<Review>(std::move(found[at]), locked))->context();
            sibling.prefix = workspace::siblingPath(workspace.project, sibling.workspace.project);
            sibling.leader = this;
        }
    }
    std::vector<Review*> all;
    std::ranges::transform(m_siblings, std::back_inserter(all),
                           [](const auto& sibling) { return sibling.get(); });
    return all;
}

Error Context::named(const Error& error) const
{
    return prefix.empty() || error.code() == Error::Code::Cancelled
               ? error
               : error.during("in", text::visible(prefix));
}

Result<> Context::settle() const
{
    const auto waiting = file(waitingLedger);
    if (!leader || !TRY(isWaiting(waiting)))
        return {};
    TRY(branchMovesOf(*leader).recover());
    if (TRY(Ledger::load(waiting)).lastJoint != TRY(Ledger::load(leader->file("ledger.json"))).lastJoint)
        return sys::removeTree(waiting);
    TRY(check(::rename(waiting.c_str(), file("ledger.json").c_str()), "saving", waiting));
    return journal::syncFiles(TRY(sys::openFolder(file(""))).get(), {});
}

journal::LastCommitted Context::lastCommitted() const
{
    // Steps may have gone with the moves of branches, or with the project's ledger, which then decide.
    return [this]() -> Result<std::string> {
        TRY(branchMovesOf(*this).recover());
        TRY(settle());
        return TRY(Ledger::load(file("ledger.json"))).lastTransaction;
    };
}

journal::Transaction Context::transaction() const
{
    return {file("journal.json"), locked.get(), lastCommitted()};
}

journal::Delivery Context::delivery(int mounted) const
{
    auto layers = workspace.lower;
    layers.insert(layers.begin(), workspace.upper);
    return {file("delivery.json"), {std::move(layers), locked.get(), mounted}, blobs, lastCommitted()};
}

Result<bool> Context::recoverSandbox(int mounted)
{
    auto interrupted = delivery(mounted);
    return interrupted.isPending() && !TRY(interrupted.recover());
}

Result<bool> Context::recover(int mounted)
{
    // The sandbox first, since the project may be out of reach.
    const bool inSandbox = TRY(recoverSandbox(mounted));
    // Nor must one repository that is keep the others half written.
    Result<bool> inSiblings = false;
    for (auto* sibling : TRY(siblings())) {
        auto& other = sibling->context();
        const auto takenBack = [&]() -> Result<bool> {
            const auto access = TRY(accessTo(other, {other.delivery().isPending() ? mounted : -1}));
            return other.recover(access->mounted);
        }();
        if (inSiblings && (!takenBack || *takenBack))
            inSiblings = about(other, takenBack);
    }
    auto moves = branchMovesOf(*this);
    const bool inBranches = moves.isPending() && !TRY(moves.recover());
    const bool inProject = transaction().isPending() && !TRY(transaction().recover());
    TRY(settle());
    return TRY(std::move(inSiblings)) || inSandbox || inProject || inBranches;
}

Result<> Context::prepare()
{
    conflicts.clear();
    if (hashes.size() + ignored.size() + compared.size() + merged.size() > mostRemembered) {
        hashes.clear();
        ignored.clear();
        compared.clear();
        merged.clear();
    }
    if (m_stale) {
        // With the project out of reach the work can still be read. The next write tries again, and says why.
        ignore(transaction().recover());
        const bool settled = branchMovesOf(*this).recover().has_value() && settle();
        adopt(TRY(Ledger::load(file("ledger.json"))));
        m_stale = !settled;
        tidy();
    }
    return {};
}

void Context::adopt(Ledger next)
{
    ledger = std::move(next);
    ++generation;
    ignored.clear();
    m_stale = false;
}

Result<> Context::commit(Ledger next)
{
    return commitNow({std::move(next)});
}

Result<> Context::commit(Ledger next, const std::string& folder, journal::Steps steps)
{
    return commitOrDefer({std::move(next), folder, std::move(steps)});
}

Result<> Context::commitInSandbox(Ledger next, int mounted, journal::Steps steps)
{
    return commitOrDefer({std::move(next), {}, std::move(steps), mounted});
}

Result<> Context::commitWithBranches(Ledger next, const std::vector<BranchMove>& moves,
                                     const sys::Environment& environment)
{
    if (!moves.empty())
        next.gitEnvironment = git::settingsVariables(environment, workspace.project);
    return commitOrDefer({.ledger = std::move(next), .moves = moves, .environment = environment});
}

Result<> Context::commitOrDefer(Deferred change)
{
    if (!defers)
        return commitNow(std::move(change));
    deferred = std::move(change);
    return {};
}

Result<> Context::write(Deferred& change, Ledger& next, const std::function<Result<>()>& decide)
{
    const auto commit = [&](const std::string& id) {
        next.lastTransaction = id;
        return decide();
    };
    if (!change.mounted && change.steps.empty() && !change.moves.empty())
        return decide();
    if (!change.mounted)
        return transaction().run(change.folder, std::move(change.steps), blobs, commit);
    if (delivery().isPending())
        return fail(Error::Code::State,
                    "an earlier change of the sandbox is still to be taken back; try again");
    return delivery(*change.mounted).run(std::move(change.steps), commit);
}

Result<> Context::commitNow(Deferred change)
{
    return commitBy(std::move(change.ledger), [&](Ledger& next) {
        return write(change, next, [&] {
            return change.moves.empty() ? next.save(file("ledger.json"))
                                        : branchMovesOf(*this).run(change.moves, next, change.environment);
        });
    });
}

// Each sibling's steps are carried out around the next one's, and the project's innermost. So a failure
// takes back all before it, in the way that it does for one.
Result<> Context::commitDeferred()
{
    std::vector<Context*> others;
    for (const auto& sibling : m_siblings)
        if (sibling->context().deferred)
            others.push_back(&sibling->context());
    if (others.empty())
        return deferred ? commitNow(*std::exchange(deferred, std::nullopt)) : Result<>();
    if (!deferred && others.size() == 1)
        return about(*others[0], others[0]->commitNow(*std::exchange(others[0]->deferred, std::nullopt)));

    if (!deferred)
        deferred = Deferred{ledger};
    const auto joint = deferred->ledger.lastJoint = sys::randomHex(8);
    for (auto* other : others) {
        auto moves = std::exchange(other->deferred->moves, {});
        for (auto& move : moves)
            move.checkout = sys::joinPath(other->prefix, move.checkout);
        if (deferred->moves.empty())
            deferred->environment = other->deferred->environment;
        deferred->moves.insert(deferred->moves.begin(), moves.begin(), moves.end());
    }
    const std::function<Result<>(std::size_t)> commitFrom = [&](std::size_t at) -> Result<> {
        if (at == others.size())
            return commitNow(*std::exchange(deferred, std::nullopt));
        Context& other = *others[at];
        auto change = *std::exchange(other.deferred, std::nullopt);
        change.ledger.lastJoint = joint;
        bool isOwnFault = true;
        auto outcome = other.commitBy(std::move(change.ledger), [&](Ledger& next) {
            auto written = other.write(change, next, [&]() -> Result<> {
                TRY(next.save(other.file(waitingLedger)));
                isOwnFault = false;
                return commitFrom(at + 1);
            });
            // It is decided, so whatever comes next can do this too.
            ignore(other.settle());
            return written;
        });
        return isOwnFault ? about(other, std::move(outcome)) : outcome;
    };
    return commitFrom(0);
}

Result<> Context::commitBy(Ledger next, const std::function<Result<>(Ledger&)>& write)
{
    if (next.exports.size() > mostExportsKept)
        next.exports.erase(next.exports.begin());
    TRY(sys::checkCancelled());
    const bool wasStale = std::exchange(m_stale, true);
    if (TRY(branchMovesOf(*this).recover()))
        return fail(Error::Code::Conflict,
                    "an earlier change of a branch has only now been noted; try again");
    // The ledger holds only the last id, so no journal that is done may outlast it.
    TRY(settle());
    TRY(transaction().recover());
    TRY(delivery().forgetIfDone());
    TRY(sys::makeFolders(file("")));
    TRY(blobs.sync());
    auto done = write(next);
    if (!done && done.error().code() == Error::Code::Cancelled) {
        m_stale = wasStale;
        tidy();
    }
    TRY(std::move(done));
    adopt(std::move(next));
    tidy();
    return {};
}

void Context::tidy()
{
    if (!m_stale && !deferred && !delivery().isPending())
        ignore(blobs.keepOnly(ledger.blobsInUse()));
}

} // namespace paddock::review
