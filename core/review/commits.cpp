#include "core/review/commits.h"

#include "core/text/words.h"

#include <algorithm>

namespace paddock::review {
namespace {

constexpr std::size_t mostRefs = 10'000;

bool isObjectName(std::string_view word)
{
    return (word.size() == 40 || word.size() == 64) &&
           word.find_first_not_of("0123456789abcdef") == word.npos;
}

/// Commits by ref name: all packed refs, and the loose ones at or beneath `roots`.
std::map<std::string, std::string> refsIn(tree::Tree& tree, const std::string& gitFolder,
                                          std::vector<std::string> roots)
{
    std::map<std::string, std::string> refs;
    for (const auto& line : text::split(tree.readIfFile(gitFolder + "/packed-refs", 64 << 20), '\n'))
        if (const auto space = line.find(' '); space != line.npos && isObjectName(line.substr(0, space)))
            refs[line.substr(space + 1)] = line.substr(0, space);
    for (std::size_t at = 0; at < roots.size() && at < mostRefs; ++at) {
        const auto path = gitFolder + '/' + roots[at];
        if (const std::string value(text::trim(tree.readIfFile(path, 256))); isObjectName(value))
            refs[roots[at]] = value;
        else if (path.size() < 1024)
            for (const auto& name : tree.names(path).value_or(std::vector<std::string>()))
                roots.push_back(roots[at] + '/' + name);
    }
    return refs;
}

} // namespace

std::string headOf(tree::Tree& tree, const std::string& gitFolder)
{
    std::string head(text::trim(tree.readIfFile(gitFolder + "/HEAD", 4096)));
    if (head.starts_with("ref: ") && tree::isPlainPath(head.substr(5)))
        return refsIn(tree, gitFolder, {head.substr(5)})[head.substr(5)];
    return isObjectName(head) ? head : "";
}

std::string startCommit(Look& look, const std::string& checkout)
{
    const auto& heads = look.context.ledger.heads;
    if (const auto updated = heads.find(checkout); updated != heads.end())
        return updated->second;
    const auto gitFolder = look.ignoring().gitFolderOf(checkout);
    return gitFolder.empty() ? "" : headOf(look.base, gitFolder);
}

std::set<std::string> ownCommits(Look& look)
{
    const auto objects = look.sandbox.topNames(".git/objects");
    if (objects && objects->empty())
        return {};

    const auto& ledger = look.context.ledger;
    std::set<std::string> known{"", headOf(look.base, ".git")};
    for (const auto& [name, commit] : refsIn(look.base, ".git", {"refs"}))
        known.insert(commit);
    for (const auto& [checkout, commit] : ledger.heads)
        known.insert(commit);
    const auto refs = refsIn(look.sandbox, ".git", {"refs/heads", "refs/stash", "refs/remotes"});
    for (const auto& [name, commit] : refs)
        if (name.starts_with("refs/remotes/"))
            known.insert(commit);

    // Once files have been exported, the commits that led to them have served their purpose.
    const auto head = headOf(look.sandbox, ".git");
    if (!ledger.exports.empty())
        known.insert(head);
    std::set<std::string> own{head};
    for (const auto& [name, commit] : refs)
        if (name.starts_with("refs/heads/") || name == "refs/stash")
            own.insert(commit);
    std::erase_if(own, [&](const std::string& commit) { return known.contains(commit); });
    return own;
}

} // namespace paddock::review
