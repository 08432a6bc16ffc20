#include "core/features/pulls/branches.h"

#include "core/base/text/words.h"
#include "core/files/git/history.h"

namespace paddock::pulls {

Result<bool> holds(const Gh& gh, const git::Command& git, const api::PullRequest& pull,
                   const std::string& commit)
{
    if (pull.head == commit)
        return true;
    // So that a partial clone fetches nothing.
    const auto local = git.with("GIT_ALLOW_PROTOCOL", "none");
    if (!pull.head.empty() && !local.commitOf(pull.head).empty())
        return git::isAncestor(local, commit, pull.head);
    return TRY(commitsOf(gh, TRY(addressOf(pull.status)))).contains(commit);
}

Result<std::string> mergeOfBase(const git::Command& git, const std::string& remote,
                                const api::PullRequest& merged, const std::string& tip)
{
    if (merged.head.empty() || !git::isAncestor(git, merged.head, tip))
        return std::string();
    const auto tracked = "refs/remotes/" + remote + '/' + merged.base;
    ignore(git.run({"fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--",
                    remote, "refs/heads/" + merged.base}));
    const auto base = git.commitOf(tracked);
    const auto shared = git.word({"merge-base", tip, base}).value_or("");
    if (shared.empty() || git::holdsWork(git, shared, merged.head) || !git::holdsWork(git, base, merged.head))
        return std::string();
    const auto tree = git::mergedTree(git, tip, base, merged.head);
    if (tree.empty())
        return std::string();
    return git::commitTree(git, tree, {tip, base}, "Merge " + remote + '/' + merged.base);
}

Result<Proposal> proposalFor(const git::Command& git, const std::string& tip,
                             const std::vector<std::string>& known)
{
    const std::vector<std::string> log{"log", "-z", "--no-show-signature", "--format=%B"};
    auto own = log;
    own.insert(own.end(), {"--reverse", "--no-merges", "--first-parent", tip});
    for (const auto& name : known)
        if (const auto commit = git.commitOf(name); !commit.empty())
            own.push_back('^' + commit);
    auto messages = text::split(TRY(git.run(own)), '\0');
    if (messages.empty()) {
        auto last = log;
        last.insert(last.end(), {"-1", tip});
        messages = text::split(TRY(git.run(last)), '\0');
    }
    Proposal proposal;
    for (const auto& message : messages) {
        const auto subject = message.substr(0, message.find('\n'));
        if (proposal.title.empty())
            proposal.title = subject;
        proposal.body += messages.size() > 1
                             ? "- " + subject + '\n'
                             : std::string(text::trim(std::string_view(message).substr(subject.size())));
    }
    return proposal;
}

} // namespace paddock::pulls
