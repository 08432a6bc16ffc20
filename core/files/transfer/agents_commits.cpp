#include "core/files/transfer/agents_commits.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/history.h"
#include "core/files/git/jobs.h"

#include <algorithm>

namespace paddock::branch {
namespace {

Error unfit(const std::string& why)
{
    return {Error::Code::State, "the agent's commits " + why + "; export as one commit instead"};
}

/// After another `git fetch --depth`, the commits that the user was on no longer lead to their newest. An
/// update has merged the two, but they are still no commits of the agent's. Returns them as exclusions.
Result<std::string> cutOffHistory(const git::Command& git)
{
    std::string exclusions;
    if (TRY(git.word({"rev-parse", "--is-shallow-repository"})) == "true")
        for (const auto& commit : text::split(git.run({"rev-list", "-g", "HEAD"}).value_or(""), '\n'))
            exclusions += '^' + commit + '\n';
    return exclusions;
}

Result<> checkHistory(confined::Worker& worker, const git::Command& git, const std::string& range,
                      const std::vector<review::Row>& rows)
{
    std::set<std::string> chosen;
    for (const auto& row : rows)
        chosen.insert({row.path, row.source()});
    // Plumbing, which runs none of the user's diff drivers. Of a merge it shows what neither parent had.
    const auto commits = TRY(git.run({"rev-list", "--stdin"}, range + TRY(cutOffHistory(git))));
    const auto changes = [&](const char* form) {
        return git.run({"diff-tree", "--stdin", "--no-commit-id", "--root", "-r", "-c", "-z", "--text", form},
                       commits);
    };
    for (const auto& path : text::split(TRY(changes("--name-only")), '\0'))
        if (!chosen.contains(path))
            return fail(unfit("touch " + text::visible(path) + ", which is not in the selection"));

    auto patches = TRY(changes("-p"));
    flags::Flags found;
    flags::addForLines(found, TRY(worker.ask(jobs::ScanPatches{std::move(patches), flags::tokens()})));
    if (std::ranges::find(found, "credentials", &flags::Flag::id) != found.end())
        return fail(unfit("hold something that looks like a key or token"));
    return {};
}

} // namespace

Result<std::string> takeAgentsCommits(confined::Worker& worker, const review::Access& access,
                                      const Draft& draft, const std::vector<review::Row>& rows,
                                      const std::string& quarantine, bool dryRun)
{
    if (!access.run)
        return fail(Error::Code::State, "the sandbox is not running");
    const auto said = access.run({"git", "rev-parse", "--revs-only", "HEAD"});
    if (!said)
        return fail(unfit("could not be read (" + said.error().message() + ")"));
    std::string head(text::trim(*said));
    if (!git::isObjectName(head) || head == draft.parent)
        return fail(Error::Code::State, "the agent has made no new commit; export as one commit instead");
    const auto range = head + '\n' + (draft.parent.empty() ? "" : '^' + draft.parent + '\n');
    const auto pack =
        access.run({"sh", "-c", R"(printf %s "$0" | git pack-objects -q --revs --stdout)", range});
    if (!pack && !draft.tip.empty() && !access.run({"git", "cat-file", "-e", draft.tip}))
        return fail(Error::Code::State, "the sandbox lacks the branch's last commit, as after a rewind; "
                                        "`paddock undo` takes the last export back");
    if (!pack)
        return fail(unfit("could not be packed (" + pack.error().message() + ")"));

    const auto held = TRY(draft.git.storingIn(quarantine));
    // --strict refuses malformed objects, missing ones and any tree with a ".git" in it.
    TRY(held.run({"index-pack", "--stdin", "--strict"}, *pack));
    if (held.commitOf(head) != head || (!draft.parent.empty() && !git::isAncestor(held, draft.parent, head)))
        return fail(unfit("do not build on the branch"));
    TRY(checkHistory(worker, held, range, rows));
    if (TRY(held.word({"rev-parse", head + "^{tree}"})) != draft.tree)
        return fail(unfit("do not come to exactly the selection"));

    // Packed again, so that nothing comes along that the commits do not name.
    if (!dryRun)
        TRY(draft.git.run({"index-pack", "--stdin"},
                          TRY(held.run({"pack-objects", "-q", "--revs", "--stdout"}, range))));
    return head;
}

} // namespace paddock::branch
