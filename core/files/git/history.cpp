#include "core/files/git/history.h"

#include "core/base/text/words.h"

#include <algorithm>

namespace paddock::git {
namespace {

constexpr std::size_t mostPathsFollowed = 200;
constexpr std::size_t mostMergesTried = 20;

std::vector<std::string> commitArguments(const std::string& tree, const std::vector<std::string>& parents)
{
    std::vector<std::string> arguments{"commit-tree", tree};
    for (const auto& parent : parents)
        if (!parent.empty())
            arguments.insert(arguments.end(), {"-p", parent});
    return arguments;
}

} // namespace

bool isAncestor(const Command& git, const std::string& older, const std::string& newer)
{
    return !older.empty() && !newer.empty() &&
           (older == newer || git.run({"merge-base", "--is-ancestor", older, newer}));
}

std::vector<std::string> listCommits(const Command& git, std::vector<std::string> arguments)
{
    arguments.insert(arguments.begin(), "rev-list");
    return text::split(git.with("GIT_LITERAL_PATHSPECS", "1").run(arguments).value_or(""), '\n');
}

bool holdsWork(const Command& git, const std::string& trunk, const std::string& commit,
               const std::vector<std::string>& known)
{
    const auto base = git.word({"merge-base", trunk, commit}).value_or("");
    if (base == commit || base.empty() || base == trunk)
        return base == commit;
    auto paths =
        text::split(git.run({"diff-tree", "-r", "-z", "--name-only", base, commit}).value_or(""), '\0');
    if (paths.empty())
        return false;
    paths.resize(std::min(paths.size(), mostPathsFollowed));
    std::vector<std::string> arguments{"--first-parent", "--reverse", "--ignore-missing", trunk,
                                       '^' + commit};
    for (const auto& other : known)
        arguments.push_back('^' + other);
    arguments.emplace_back("--");
    arguments.insert(arguments.end(), paths.begin(), paths.end());

    // A squash or a rebase has made another commit, to which merging the work again would add nothing.
    auto suspects = listCommits(git, std::move(arguments));
    if (!suspects.empty())
        suspects.back() = trunk;
    if (suspects.size() > mostMergesTried)
        suspects.erase(suspects.begin() + mostMergesTried - 1, suspects.end() - 1);
    return std::ranges::any_of(suspects, [&](const std::string& suspect) {
        const auto tree = mergedTree(git, suspect, commit);
        return !tree.empty() && tree == git.word({"rev-parse", suspect + "^{tree}"}).value_or("");
    });
}

std::string lastSquashed(const Command& git, const std::string& trunk, const std::string& head,
                         std::vector<std::string> known)
{
    known.push_back(head);
    std::vector<std::string> news{"--max-count=1", "--ignore-missing", trunk};
    for (const auto& other : known)
        news.push_back('^' + other);
    if (listCommits(git, std::move(news)).empty())
        return {};
    for (const auto& commit : listCommits(git, {"--first-parent", "--max-count=8", head, '^' + trunk}))
        if (holdsWork(git, trunk, commit, known))
            return commit;
    return {};
}

std::string mergedTree(const Command& git, const std::string& ours, std::string theirs,
                       const std::string& squashed)
{
    if (!squashed.empty())
        theirs = scratchCommit(git, theirs + "^{tree}", {theirs, squashed}).value_or(theirs);
    auto tree = git.word({"merge-tree", "--write-tree", "--no-messages", ours, theirs}).value_or("");
    return isObjectName(tree) ? tree : "";
}

Result<std::string> commitTree(const Command& git, const std::string& tree,
                               const std::vector<std::string>& parents, const std::string& message)
{
    auto arguments = commitArguments(tree, parents);
    // Unlike `git commit`, the plumbing does not look at this setting by itself.
    if (git.word({"config", "--bool", "commit.gpgsign"}).value_or("") == "true")
        arguments.emplace_back("-S");
    return git.word(arguments, message.ends_with('\n') ? message : message + '\n');
}

Result<std::string> scratchCommit(const Command& git, const std::string& tree,
                                  const std::vector<std::string>& parents)
{
    auto nameless = git;
    for (const std::string role : {"GIT_AUTHOR_", "GIT_COMMITTER_"})
        nameless = nameless.with(role + "NAME", "Paddock").with(role + "EMAIL", "paddock@localhost");
    return nameless.word(commitArguments(tree, parents), "Merge\n");
}

std::string pushRemoteOf(const Command& git, const std::string& branch)
{
    for (const auto& key : {"branch." + branch + ".pushRemote", std::string("remote.pushDefault")})
        if (auto remote = git.word({"config", key}))
            return std::move(*remote);
    const auto remotes = text::split(git.run({"remote"}).value_or(""), '\n');
    if (std::ranges::find(remotes, "origin") != remotes.end())
        return "origin";
    return remotes.size() == 1 ? remotes[0] : "";
}

} // namespace paddock::git
