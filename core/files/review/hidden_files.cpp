#include "core/files/review/hidden_files.h"

#include "core/files/workspace/encrypted.h"

namespace paddock::review {

HiddenFiles::HiddenFiles(Trees& trees)
    : m_trees(trees), m_filter(trees.context.workspace.project, trees.context.workspace.options)
{}

Result<bool> HiddenFiles::keeps(const std::string& path)
{
    if (!sys::isFolder(m_filter.project))
        return false;
    auto& contents = m_trees.contents;
    const auto users = TRY(Version::in(*TRY(m_trees.project()), path));
    const auto given = TRY(m_trees.ancestor(path));
    // The agent has seen all of a file that it made, or that was revealed.
    if (!users.hasContent() || TRY(contents.sameContent(users, given)) ||
        TRY(contents.sameContent(users, TRY(m_trees.current(path)))))
        return false;
    if (m_trees.isHidden(path))
        return true;
    const auto isCiphertext = [&](const Version& version) -> Result<bool> {
        return version.isFile() && version.size <= largestCompared &&
               workspace::isCiphertext(TRY(contents.read(version)));
    };
    if (TRY(isCiphertext(given)) && !TRY(isCiphertext(users)))
        return true;
    return TRY(m_filter.rule(path)).verdict >= workspace::FileFilter::Verdict::Stripped;
}

} // namespace paddock::review
