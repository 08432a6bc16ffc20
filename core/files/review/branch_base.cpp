#include "core/files/review/branch_base.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/history.h"
#include "core/files/review/branches.h"
#include "core/files/review/start_commit.h"

#include <algorithm>

namespace paddock::branch {
namespace {

constexpr std::size_t mostEarlierBranches = 3;

std::string shortRef(const std::string& ref)
{
    return ref.empty() ? "the commit that the sandbox is on"
                       : text::visible(ref.substr(ref.find('/', ref.find('/') + 1) + 1));
}

} // namespace

Bases::Bases(review::Trees& trees, std::string name, git::Command git, git::Command probe)
    : m_trees(trees), m_ledger(trees.context.ledger), m_name(std::move(name)), m_git(std::move(git)),
      m_probe(std::move(probe))
{}

Result<Bases> Bases::of(review::Trees& trees, std::string name, const git::Command& git,
                        const git::Command& probe)
{
    Bases bases(trees, std::move(name), git, probe);
    bases.m_start = TRY(review::startCommit(trees, {}, git));
    const auto refs = TRY(git.run(
        {"for-each-ref", "--format=%(refname) %(objectname) %(upstream)", "refs/heads", "refs/remotes"}));
    for (const auto& line : text::split(refs, '\n')) {
        auto fields = text::split(line, ' ');
        fields.resize(3);
        bases.m_refs[fields[0]] = fields[1];
        bases.m_upstreams[fields[0]] = fields[2];
    }
    return bases;
}

std::string Bases::ref(const std::string& name) const
{
    const auto found = m_refs.find(name);
    return found == m_refs.end() ? std::string() : found->second;
}

std::string Bases::remoteTipOf(const std::string& name) const
{
    return ref("refs/remotes/" + git::pushRemoteOf(m_git, name) + '/' + name);
}

std::string Bases::headOf(const std::string& name) const
{
    const auto last = review::lastCommitOn(m_ledger, name);
    auto head = ref("refs/heads/" + name);
    if (head.empty() && !last.empty())
        head = m_git.commitOf(last);
    // A commit of our own that only the remote has was taken back, or belongs to an earlier round.
    const auto remote = remoteTipOf(name);
    if (head.empty() || remote.empty() || remote == head || m_ledger.commits.contains(remote))
        return head;
    const bool wasRebased = head == last && git::holdsWork(m_probe, remote, head);
    return wasRebased || git::isAncestor(m_git, head, remote) ? remote : head;
}

/// The best place to go on from comes first. A remote's branch lacks the user's unpushed commits, which
/// would otherwise be in the next pull request.
std::vector<Bases::Merge> Bases::trunksFor(const std::string& name, const std::string& head) const
{
    const auto own =
        m_ledger.trunk.empty() ? m_git.word({"symbolic-ref", "-q", "HEAD"}).value_or("") : m_ledger.trunk;
    const auto remote = "refs/remotes/" + git::pushRemoteOf(m_git, name) + '/';
    const auto upstream = m_upstreams.contains(own) ? m_upstreams.at(own) : "";
    const auto twin = own.starts_with("refs/heads/") ? remote + own.substr(11) : "";
    const auto fork = m_git.word({"merge-base", m_start, head}).value_or("");

    std::vector<Merge> trunks;
    if (!m_git.commitOf(m_start).empty())
        trunks.push_back({{}, m_start});
    const auto add = [&](const std::string& candidate, bool isGuess) {
        const auto commit = ref(candidate);
        if (commit.empty() || candidate == "refs/heads/" + name || candidate == remote + name ||
            std::ranges::count(trunks, commit, &Merge::commit) > 0)
            return;
        // A fix for a release is not done with once the main line has it too.
        if (!isGuess || git::isAncestor(m_git, fork, commit))
            trunks.push_back({candidate, commit});
    };
    add(upstream, false);
    add(twin, false);
    add(own, false);
    for (const auto& folder : {std::string("refs/remotes/upstream/"), remote, std::string("refs/heads/")})
        for (const char* usual : {"main", "master", "HEAD"})
            add(folder + usual, true);
    return trunks;
}

std::optional<Bases::Merge> Bases::mergeOf(const std::string& name, const std::string& head) const
{
    // What was known when the branch began says nothing of an earlier one.
    std::vector<std::string> known;
    if (!m_ledger.trunkCommit.empty() && name == review::lastBranch(m_ledger))
        known.push_back(m_ledger.trunkCommit);
    std::optional<Merge> partly;
    for (auto& trunk : trunksFor(name, head)) {
        const auto key = trunk.commit + head + (known.empty() ? "" : known.front());
        auto& remembered = m_trees.context.merged;
        if (!remembered.contains(key)) {
            auto upTo = git::isAncestor(m_git, head, trunk.commit)
                            ? head
                            : git::lastSquashed(m_probe, trunk.commit, head, known);
            // A backport has always been in the line that it came from.
            if (!upTo.empty() && !known.empty() && git::holdsWork(m_probe, known.front(), upTo))
                upTo.clear();
            if (!sys::checkCancelled())
                return std::nullopt;
            remembered[key] = upTo;
        }
        trunk.upTo = remembered.at(key);
        if (trunk.upTo == head)
            return trunk;
        if (!trunk.upTo.empty() && !partly)
            partly = trunk;
    }
    return partly;
}

Result<std::optional<Base>> Bases::merging(Base base, const std::string& ours, const std::string& other,
                                           const std::string& squashed)
{
    const auto tree = git::mergedTree(m_git, ours, other, squashed);
    if (tree.empty())
        return std::nullopt;
    base.merges = {base.parent, other};
    base.parent = TRY(git::scratchCommit(m_git, tree, base.merges));
    return base;
}

Result<Base> Bases::ofNewBranch()
{
    auto earlier = review::branchesOf(m_ledger);
    // Its commits are gone, so it needs all the work again.
    const bool wasLost = std::erase(earlier, m_name) > 0;
    earlier.resize(std::min(earlier.size(), mostEarlierBranches));
    for (const auto& name : earlier)
        if (const auto head = headOf(name); !head.empty())
            if (const auto merge = mergeOf(name, head); merge && merge->upTo == head)
                return Base{.parent = merge->commit, .isNew = true, .hasEarlierWork = !wasLost};
    if (!m_start.empty() && m_git.commitOf(m_start).empty())
        return fail(Error::Code::State, "the project no longer has the commit " + m_start.substr(0, 12) +
                                            " that the sandbox is on; update the sandbox, and export again");
    return Base{
        .parent = m_start, .isNew = true, .hasEarlierWork = !wasLost && !m_ledger.destination.empty()};
}

Result<Base> Bases::usual()
{
    const auto head = headOf(m_name);
    if (head.empty())
        return ofNewBranch();
    const auto name = text::visible(m_name);
    const bool isOurs = !review::lastCommitOn(m_ledger, m_name).empty() || m_ledger.destination == m_name;
    Base base{.tip = ref("refs/heads/" + m_name),
              .parent = head,
              .hasEarlierWork = isOurs || !m_ledger.destination.empty()};
    const auto merge = mergeOf(m_name, head);
    if (merge && merge->upTo == head) {
        base.parent = merge->commit;
        base.isNew = true;
        base.note = name + " has been merged, so it begins again on " + shortRef(merge->ref);
        return base;
    }
    if (!isOurs)
        base.note = name + " has unmerged work of another sandbox's, and goes on from that";
    else if (base.tip.empty())
        base.note = name + " was deleted before it was merged, and is back with its earlier commits";
    else if (head != base.tip)
        base.note = name + " goes on from the commits that its remote has";
    if (!merge)
        return base;
    auto merged = TRY(merging(base, head, merge->commit, merge->upTo));
    if (merged)
        merged->note =
            "a part of " + name + " has been merged, so " + shortRef(merge->ref) + " is merged into it";
    return merged.value_or(base);
}

/// Where an update conflicted with exported work, the user settled that in the sandbox, whose row now leads
/// from their commit's file to the result. Returns a commit on `head` that has that file.
Result<std::string> Bases::withoutSettled(const std::string& head, const std::set<std::string>& paths)
{
    std::string entries;
    const auto git =
        m_git.with("GIT_LITERAL_PATHSPECS", "1").with("GIT_INDEX_FILE", m_trees.context.file("probe/index"));
    const auto isOurs = [&](const std::string& commit) { return m_ledger.commits.contains(commit); };
    for (const auto& path : text::split(
             git.run({"diff-tree", "-r", "-z", "--name-only", "--merge-base", m_start, head}).value_or(""),
             '\0')) {
        const auto baseline = m_ledger.baselines.find(path);
        if (baseline == m_ledger.baselines.end() || baseline->second.ancestor)
            continue;
        const bool isComplete =
            paths.contains(path) ||
            TRY(m_trees.contents.same(TRY(m_trees.current(path)), TRY(m_trees.baseline(path))));
        if (!isComplete ||
            git::listCommits(git, {"--max-count=1", m_start, '^' + head, "--", path}).empty() ||
            !std::ranges::all_of(git::listCommits(git, {head, '^' + m_start, "--", path}), isOurs))
            continue;
        entries += "0 " + std::string(head.size(), '0') + '\t' + path + '\0';
        entries += TRY(git.run({"ls-tree", "-r", "-z", m_start, "--", path}));
    }
    if (entries.empty())
        return head;
    TRY(git.run({"read-tree", head}));
    TRY(git.run({"update-index", "-z", "--index-info"}, entries));
    return git::scratchCommit(m_git, TRY(git.word({"write-tree"})), {head});
}

Result<std::optional<Base>> Bases::wider(const Base& usual, const std::set<std::string>& paths)
{
    if (!usual.merges.empty() || usual.parent.empty())
        return std::nullopt;
    Base base = usual;
    if (!m_git.commitOf(m_start).empty() && !git::isAncestor(m_git, m_start, usual.parent)) {
        base.note = "the changes build on commits that an update brought, so those are merged into " +
                    text::visible(m_name);
        if (auto merged = TRY(merging(base, usual.parent, m_start, {})))
            return merged;
        return merging(base, TRY(withoutSettled(usual.parent, paths)), m_start, {});
    }
    const auto& other = m_ledger.destination;
    const auto head = usual.isNew && !other.empty() && other != m_name ? headOf(other) : "";
    if (head.empty())
        return std::nullopt;
    base.note = "the changes build on " + text::visible(other) + ", so " + text::visible(m_name) +
                " has its commits too";
    base.parent = head;
    return git::isAncestor(m_git, usual.parent, head) ? base : merging(base, head, usual.parent, {});
}

Result<bool> Bases::isOpen()
{
    if (m_git.word({"symbolic-ref", "-q", "HEAD"}).value_or("") == "refs/heads/" + m_name)
        return false;
    if (ref("refs/heads/" + m_name).empty() && remoteTipOf(m_name).empty())
        return false;
    const auto head = headOf(m_name);
    const auto merge = head.empty() ? std::nullopt : mergeOf(m_name, head);
    TRY(sys::checkCancelled());
    return !head.empty() && (!merge || merge->upTo != head);
}

} // namespace paddock::branch
