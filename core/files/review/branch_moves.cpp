#include "core/files/review/branch_moves.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/files/git/command.h"
#include "core/files/git/history.h"
#include "core/files/git/users_settings.h"
#include "core/files/tree/blobs.h"
#include "core/files/tree/folder_lock.h"
#include "core/files/tree/intent.h"

#include <cstdio>
#include <nlohmann/json.hpp>
#include <sys/file.h>

namespace paddock::review {
namespace {

constexpr int movesVersion = 1;

struct StoredMoves {
    std::vector<BranchMove> moves;
    sys::Environment environment;
};

Result<> saveMoves(const std::string& path, const StoredMoves& stored)
{
    nlohmann::json json{{"version", movesVersion}, {"environment", nlohmann::json::object()}};
    for (const auto& [checkout, name, before, after] : stored.moves)
        json["moves"].push_back({text::toWire(checkout), text::toWire(name), before, after});
    for (const auto& [name, value] : stored.environment)
        json["environment"][name] = text::toWire(value);
    return sys::replaceFile(path, json.dump());
}

Result<StoredMoves> loadMoves(int file, const std::string& path)
{
    const auto bytes = TRY(sys::readAll(file, 1 << 30));
    const auto bytesOf = [](const nlohmann::json& json) { return text::fromWire(json.get<std::string>()); };
    try {
        const auto json = nlohmann::json::parse(bytes);
        if (json.at("version") > movesVersion)
            return fail(Error::Code::Unsupported, path + " was written by a newer Paddock; update this one");
        StoredMoves stored;
        for (const auto& move : json.at("moves"))
            stored.moves.push_back({bytesOf(move.at(0)), bytesOf(move.at(1)), move.at(2), move.at(3)});
        for (const auto& item : json.at("environment").items())
            stored.environment[item.key()] = bytesOf(item.value());
        if (!stored.moves.empty())
            return stored;
    } catch (const nlohmann::json::exception&) {
        return fail(Error::Code::State, path + " is damaged");
    }
    return fail(Error::Code::State, path + " is damaged");
}

/// The user may have committed to the branch since.
Result<bool> wasMade(const git::Command& git, const BranchMove& move)
{
    const auto tip = TRY(git.tipOf(move.name));
    const auto holds = [&](const std::string& commit, const std::string& part) {
        return git::isAncestor(git, part, commit);
    };
    const bool backwards = holds(move.before, move.after);
    return tip == move.after || (holds(tip, move.after) && !(backwards && holds(tip, move.before)));
}

} // namespace

BranchMoves::BranchMoves(std::string project, const std::string& folder)
    : m_project(std::move(project)), m_journal(sys::joinPath(folder, "branches.json")),
      m_ledger(sys::joinPath(folder, "ledger.json")), m_nextLedger(sys::joinPath(folder, "ledger.next.json"))
{}

Result<> BranchMoves::move(const std::vector<BranchMove>& moves, const sys::Environment& environment)
{
    // Git outlives a daemon that is killed. It inherits this lock, so that recovery waits for its move.
    const auto lock = TRY(sys::openAt(AT_FDCWD, m_journal, O_RDONLY));
    TRY(journal::awaitLock(lock.get()));
    auto moved = [&]() -> Result<> {
        for (const auto& [checkout, name, before, after] : moves)
            TRY(TRY(git::Command::in(sys::joinPath(m_project, checkout), environment))
                    .holding(lock.get())
                    .moveBranch(name, before, after));
        return {};
    }();
    // A hook may have left a program behind that has the descriptor too.
    ::flock(lock.get(), LOCK_UN);
    return moved;
}

Result<> BranchMoves::adoptLedger()
{
    TRY(check(::rename(m_nextLedger.c_str(), m_ledger.c_str()), "saving", m_ledger));
    return journal::syncFiles(TRY(sys::openFolder(sys::parentPath(m_ledger))).get(), {});
}

Result<> BranchMoves::run(const std::vector<BranchMove>& moves, const Ledger& next,
                          const sys::Environment& environment)
{
    const auto folderLock = TRY(journal::FolderLock::take(m_project));
    for (const auto& move : moves) {
        const auto git = TRY(git::Command::in(sys::joinPath(m_project, move.checkout), environment));
        TRY(git.checkNotInUse(move.name));
        if (TRY(git.tipOf(move.name)) != move.before)
            return fail(Error::Code::Conflict, "the branch " + text::visible(move.name) +
                                                   " changed at that very moment, so nothing was written");
    }
    TRY(sys::passPointOfNoReturn());
    auto outcome = [&]() -> Result<> {
        TRY(next.save(m_nextLedger));
        TRY(saveMoves(m_journal, {moves, git::settingsVariables(environment, m_project)}));
        return move(moves, environment);
    }();
    if (outcome)
        outcome = adoptLedger();
    return journal::afterRecovery(std::move(outcome), recover());
}

bool BranchMoves::isPending() const
{
    const auto there = sys::statAt(AT_FDCWD, m_journal);
    return there || there.error().errnum() != ENOENT;
}

Result<bool> BranchMoves::recover()
{
    const sys::CancellationScope shield;
    const auto file = sys::openAt(AT_FDCWD, m_journal, O_RDONLY);
    if (!file)
        return file.error().errnum() == ENOENT ? Result<bool>(false) : fail(file.error());
    TRY(journal::awaitLock(file->get()));
    const auto stored = TRY(loadMoves(file->get(), m_journal));
    const auto gitFor = [&](const BranchMove& move) {
        return git::Command::in(sys::joinPath(m_project, move.checkout), stored.environment);
    };

    const auto waiting = sys::statAt(AT_FDCWD, m_nextLedger);
    if (!waiting && waiting.error().errnum() != ENOENT)
        return fail(waiting.error());
    const bool done = !waiting || TRY(wasMade(TRY(gitFor(stored.moves.back())), stored.moves.back()));
    if (done && waiting)
        TRY(adoptLedger());
    for (const auto& move : done ? std::vector<BranchMove>() : stored.moves) {
        const auto git = TRY(gitFor(move));
        if (TRY(git.tipOf(move.name)) == move.after && git.checkNotInUse(move.name))
            TRY(git.moveBranch(move.name, move.after, move.before));
    }
    TRY(sys::removeTree(m_journal));
    ignore(sys::removeTree(m_nextLedger));
    return done;
}

} // namespace paddock::review
