#include "app/cli/dependencies.h"

#include "app/cli/output.h"
#include "core/base/text/words.h"

namespace paddock::cli {

void sayDependencies(const std::vector<api::Change>& changes)
{
    for (const auto& change : changes) {
        if (change.ignored)
            continue;
        for (const auto& dependency : change.dependencies.value_or(std::vector<api::DependencyChange>()))
            say(change.path + ": " + dependency.sentence);
        if (!change.dependencyNote.empty())
            say(change.path + ": " + change.dependencyNote);
    }
}

std::string packagesInShort(const api::PackageCounts& counts)
{
    std::vector<std::string> parts;
    if (counts.added > 0)
        parts.push_back(text::count(counts.added, "new package"));
    for (const auto& [count, word] :
         {std::pair(counts.changed, " changed"), std::pair(counts.removed, " removed")})
        if (count > 0)
            parts.push_back((parts.empty() ? text::count(count, "package") : std::to_string(count)) + word);
    if (counts.unreadFiles > 0)
        parts.push_back(text::count(counts.unreadFiles, "unreadable lock file"));
    return text::join(parts, ", ");
}

std::string packagesInShort(const api::Change& change)
{
    api::PackageCounts counts{.unreadFiles = !change.dependencies && !change.dependencyNote.empty() ? 1 : 0};
    for (const auto& dependency : change.dependencies.value_or(std::vector<api::DependencyChange>()))
        ++(!dependency.from ? counts.added : !dependency.to ? counts.removed : counts.changed);
    const auto words = packagesInShort(counts);
    const int others = change.unexplainedLines.value_or(0);
    return words.empty() || others == 0 ? words : words + ", " + text::count(others, "other line");
}

std::vector<std::string> packagesInFull(const std::vector<api::DependencyChange>& listed,
                                        const api::PackageCounts& counts)
{
    constexpr std::size_t most = 10;
    std::vector<std::string> lines;
    for (std::size_t at = 0; at < std::min(listed.size(), most); ++at)
        lines.push_back(listed[at].sentence);
    if (counts.added + counts.removed + counts.changed + counts.unreadFiles > std::ssize(lines))
        lines.push_back("In all: " + packagesInShort(counts) + '.');
    return lines;
}

} // namespace paddock::cli
