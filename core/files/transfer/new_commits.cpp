#include "core/files/transfer/new_commits.h"

#include "core/base/resources/resources.h"
#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/jobs.h"
#include "core/files/transfer/deliver.h"

#include <algorithm>
#include <array>
#include <utility>

namespace paddock::inbound {
namespace {

using review::Version;
using GitWrites = std::map<std::string, Version, tree::PathOrder>;

constexpr std::size_t mostArguments = 1000;
/// With reftable, MERGE_MSG is the only file of a cherry-pick or a revert.
constexpr std::array operationFiles{"MERGE_HEAD",   "MERGE_MSG",    "CHERRY_PICK_HEAD", "REVERT_HEAD",
                                    "rebase-merge", "rebase-apply", "sequencer"};

std::string nameOf(const std::string& checkout)
{
    return checkout.empty() ? "the project" : text::visible(checkout);
}

std::string commitsStayOut(const std::string& checkout, const std::string& why)
{
    return "The files are up to date, but the commits of " + nameOf(checkout) + " are not: " + why;
}

/// A delivery changes the layers, which the review may have read before.
Result<tree::Tree> sandboxNow(const review::Context& context)
{
    auto layers = context.workspace.lower;
    layers.insert(layers.begin(), context.workspace.upper);
    return tree::Tree::ofLayers(layers, context.locked.get());
}

/// With the folders that are missing on the way. An absent version deletes.
Result<> addWrites(review::Trees& trees, tree::Tree& sandbox, GitWrites writes, journal::Steps& steps)
{
    for (const auto& [path, version] : GitWrites(writes))
        for (auto folder = sys::parentPath(path);
             version.exists() && !folder.empty() && !TRY(sandbox.find(folder)).mode;
             folder = sys::parentPath(folder))
            writes[folder] = {.mode = S_IFDIR | 0755};
    for (const auto& [path, version] : writes) {
        auto before = TRY(trees.contents.store(TRY(Version::in(sandbox, path))));
        auto after = TRY(trees.contents.store(version));
        steps.push_back({path, std::move(before), std::move(after)});
    }
    std::ranges::sort(steps, tree::PathOrder(), &journal::Step::path);
    return {};
}

/// Empty unless there is such an operation, and all of its files are still the base's.
Result<std::vector<std::string>> inheritedOperation(review::Trees& trees, const std::string& gitFolder)
{
    std::vector<std::string> paths;
    const auto add = [&](const std::string& path) -> Result<bool> {
        const auto node = TRY(trees.sandbox.find(path));
        if (node.mode)
            paths.push_back(path);
        return !node.mode || node.layer > 0;
    };
    for (const char* name : operationFiles)
        if (!TRY(add(sys::joinPath(gitFolder, name))))
            return std::vector<std::string>();
    for (std::size_t at = 0; at < paths.size(); ++at)
        for (const auto& name : TRY(trees.sandbox.names(paths[at])))
            TRY(add(sys::joinPath(paths[at], name)));
    if (!paths.empty())
        for (const char* name : {"MERGE_MODE", "MERGE_RR", "AUTO_MERGE", "REBASE_HEAD"})
            TRY(add(sys::joinPath(gitFolder, name)));
    return paths;
}

Result<Repository> examine(review::Trees& trees, const std::string& checkout, const git::Folders& folders,
                           const sys::Environment& environment)
{
    const auto git =
        TRY(git::Command::in(sys::joinPath(trees.context.workspace.project, checkout), environment));
    Repository repository{checkout, folders, git};
    const auto usersFolder = TRY(git.word({"rev-parse", "--absolute-git-dir"}));
    repository.head = git.commitOf("HEAD");
    repository.last = TRY(review::startCommit(trees, checkout, git));
    repository.inherited = TRY(inheritedOperation(trees, folders.own));
    const bool givenUp =
        !repository.inherited.empty() && std::ranges::none_of(operationFiles, [&](const char* name) {
            return sys::exists(sys::joinPath(usersFolder, name));
        });
    repository.isBehind = !repository.head.empty() && (repository.head != repository.last || givenUp);
    return repository;
}

std::string listOf(const std::set<std::string>& commits)
{
    std::string list;
    for (const auto& commit : commits)
        list += commit + '\n';
    return list;
}

/// Packs into `scratch` what the sandbox lacks. `cut` are the commits whose parents it does not have, and
/// gains those of the user's that come along.
Result<> packObjects(const Repository& repository, const std::string& scratch, std::set<std::string>& cut)
{
    const auto& git = repository.git;
    const auto& head = repository.head;
    const auto& last = repository.last;
    const bool hasLast = !git.commitOf(last).empty();
    const auto usersCut = git::commitsIn(sys::readFile(TRY(git.pathOf("shallow"))).value_or(""));
    // As far as this git is told, history ends wherever it does on either side.
    auto bothCuts = usersCut;
    bothCuts.insert(cut.begin(), cut.end());
    TRY(sys::makeFolders(scratch));
    TRY(sys::writeFileAt(AT_FDCWD, scratch + "/cut", listOf(bothCuts)));
    const auto walking = bothCuts.empty() ? git : git.with("GIT_SHALLOW_FILE", scratch + "/cut");
    const auto range = head + '\n' + (hasLast ? '^' + last + '\n' : "");
    if (!usersCut.empty())
        for (const auto& commit : git::commitsIn(TRY(walking.run({"rev-list", "--stdin"}, range))))
            if (usersCut.contains(commit))
                cut.insert(commit);

    const auto packing = TRY(walking.storingIn(scratch));
    const std::vector<std::string> pack{"pack-objects", "-q", scratch + "/pack/pack"};
    if (!git.isPartial()) {
        TRY(packing.run({"pack-objects", "-q", "--revs", pack.back()}, range));
        return {};
    }
    // Only what is here, so that nothing is fetched. That includes what was fetched to check out an old
    // commit.
    const std::vector<std::string> list{"rev-list", "--objects", "--missing=allow-any", "--stdin"};
    auto objects = TRY(walking.run(list, range));
    if (hasLast)
        objects += TRY(walking.run(list, head + "^{tree}\n^" + last + "^{tree}\n"));
    const auto name = TRY(packing.word(pack, objects));
    // The mark by which git knows that what the pack names and lacks can be fetched.
    return sys::writeFileAt(AT_FDCWD, scratch + "/pack/pack-" + name + ".promisor", "");
}

Result<> deliverObjects(review::Trees& trees, const review::Access& access, const Repository& repository,
                        const std::string& scratch)
{
    auto sandbox = TRY(sandboxNow(trees.context));
    const auto shallow = repository.folders.common + "/shallow";
    const auto hadCut = TRY(trees.worker.ask(jobs::ListCommits{sandbox.readIfFile(shallow)}));
    auto cut = hadCut;
    TRY(sys::removeTree(scratch));
    TRY(packObjects(repository, scratch, cut));

    GitWrites writes;
    if (cut != hadCut)
        writes[shallow] = Version::of(S_IFREG | 0644, listOf(cut));
    auto packs = TRY(tree::Tree::ofFolder(scratch, nullptr));
    for (const auto& name : TRY(packs.names("pack")))
        if (const auto path = repository.folders.common + "/objects/pack/" + name;
            !TRY(sandbox.find(path)).mode)
            writes[path] = TRY(Version::in(packs, "pack/" + name));
    journal::Steps steps;
    TRY(addWrites(trees, sandbox, std::move(writes), steps));
    // Objects that nothing names change nothing, so the update can still be cancelled afterwards.
    TRY(sys::checkCancelled());
    const sys::CancellationScope shield;
    // Nor can they wait for the other repositories, since git is about to read them.
    const bool defers = std::exchange(trees.context.defers, false);
    auto delivered = deliver(trees, access, std::move(steps), trees.context.ledger);
    trees.context.defers = defers;
    return delivered;
}

Error senselessAnswer()
{
    return {Error::Code::State, "git in the sandbox gave an answer that makes no sense"};
}

Result<> addGitFiles(std::vector<jobs::ReadGitFiles::File> files, const git::Folders& folders,
                     PreparedCommits& prepared)
{
    for (auto& [isOwn, path, before, after] : files) {
        if (!tree::isPlainPath(path))
            return fail(senselessAnswer());
        // HEAD is written even if it stays the same, so that a switch to another branch is noticed.
        if (before != after || (isOwn && path == "HEAD"))
            prepared.files.push_back({sys::joinPath(isOwn ? folders.own : folders.common, path),
                                      std::move(before), std::move(after)});
    }
    return {};
}

/// Returns why the commits cannot come along, or "".
Result<std::string> prepareOne(review::Trees& trees, const review::Access& access,
                               const Repository& repository, const std::vector<std::string>& hidden,
                               PreparedCommits& prepared)
{
    const auto& checkout = repository.checkout;
    if (TRY(isReadOnly(access, repository.folders.own + "/HEAD")))
        return "its repository is read-only in the sandbox";
    if (!S_ISDIR(TRY(trees.sandbox.find(repository.folders.common + "/objects")).mode))
        return "the sandbox no longer has its repository";
    const auto scratch = trees.context.file("pack");
    auto delivered = deliverObjects(trees, access, repository, scratch);
    ignore(sys::removeTree(scratch));
    TRY(std::move(delivered));

    std::vector<std::string> argv{"sh", "-c", std::string(resources::get("scripts/take-commits.sh")),
                                  "paddock-update"};
    argv.insert(argv.end(), {checkout, repository.folders.own, repository.head, repository.last,
                             repository.inherited.empty() ? "own" : "inherited"});
    for (const auto& path : hidden)
        if (tree::isBeneath(path, checkout) && argv.size() < mostArguments)
            argv.push_back(path.substr(checkout.empty() ? 0 : checkout.size() + 1));
    auto output = TRY(access.run(argv));
    auto outcome = TRY(trees.worker.ask(jobs::ReadGitFiles{std::move(output)}));
    if (!outcome)
        return fail(senselessAnswer());
    const auto& verdict = outcome->verdict;
    // With only the files, giving the merge up would take the user's edits back, as a change of the agent's.
    if (verdict == "busy")
        return fail(Error::Code::Conflict, "the sandbox is in the middle of a merge or rebase in " +
                                               nameOf(checkout) +
                                               ", so nothing was written; finish or abort that first");
    if (verdict != "ready")
        return verdict.empty() ? "git gave no answer" : text::visible(verdict.substr(0, 200));
    TRY(addGitFiles(std::move(outcome->files), repository.folders, prepared));
    std::ranges::copy(repository.inherited, std::back_inserter(prepared.removed));
    return "";
}

} // namespace

Result<std::vector<Repository>> findRepositories(review::Trees& trees,
                                                 const std::vector<std::string>& checkouts,
                                                 const sys::Environment& environment,
                                                 std::vector<std::string>& notes)
{
    std::vector<Repository> repositories;
    for (const auto& checkout : checkouts) {
        const auto folders = trees.ignoring().gitFoldersOf(checkout);
        if (folders.common.empty())
            continue;
        auto repository = examine(trees, checkout, folders, environment);
        TRY(sys::checkCancelled());
        if (repository)
            repositories.push_back(std::move(*repository));
        else if (repository.error().errnum() != 0)
            return fail(repository.error());
        else
            notes.push_back(commitsStayOut(checkout, repository.error().message()));
    }
    return repositories;
}

Result<PreparedCommits> prepareCommits(review::Trees& trees, const review::Access& access,
                                       const std::vector<Repository>& repositories,
                                       const std::vector<std::string>& hidden)
{
    PreparedCommits prepared;
    for (const auto& repository : repositories) {
        const auto obstacle =
            repository.isBehind ? TRY(prepareOne(trees, access, repository, hidden, prepared)) : "";
        if (!obstacle.empty())
            prepared.notes.push_back(commitsStayOut(repository.checkout, obstacle));
        else if (!repository.head.empty())
            prepared.heads[repository.checkout] = repository.head;
    }
    return prepared;
}

Result<> addCommitSteps(review::Trees& trees, const review::Access& access, const PreparedCommits& prepared,
                        journal::Steps& steps)
{
    auto sandbox = TRY(sandboxNow(trees.context));
    GitWrites writes;
    for (const auto& path : prepared.removed)
        if (TRY(sandbox.find(path)).mode)
            writes[path] = {};
    for (const auto& [path, before, after] : prepared.files) {
        const auto now = TRY(Version::in(sandbox, path));
        if (!TRY(trees.contents.sameContent(now, before ? Version::of(S_IFREG, *before) : Version())))
            return fail(Error::Code::Conflict, "git has just changed " + text::visible(path) +
                                                   " in the sandbox, so nothing was written; try again");
        // In a stopped sandbox a lock is only left over.
        if (access.mounted >= 0 && TRY(sandbox.find(path + ".lock")).mode)
            return fail(Error::Code::Conflict,
                        "git holds " + text::visible(path) +
                            ".lock in the sandbox, so nothing was written; try again, or stop "
                            "the sandbox first");
        writes[path] = Version::of(now.exists() ? now.mode : S_IFREG | 0644, after);
    }
    return addWrites(trees, sandbox, std::move(writes), steps);
}

} // namespace paddock::inbound
