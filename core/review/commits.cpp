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

} // namespace paddock::review
