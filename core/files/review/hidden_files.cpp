#include "core/files/review/hidden_files.h"

#include "core/files/workspace/encrypted.h"

namespace paddock::review {

HiddenFiles::HiddenFiles(Look& look)
    : m_look(look), m_screen(look.context.workspace.project, look.context.workspace.options)
{}

Result<bool> HiddenFiles::keeps(const std::string& path)
{
    if (!sys::isFolder(m_screen.project))
        return false;
    auto& contents = m_look.contents;
    const auto users = TRY(Version::in(*TRY(m_look.project()), path));
    const auto given = TRY(m_look.ancestor(path));
    // The agent has seen all of a file that it made, or that was revealed.
    if (!users.hasContent() || TRY(contents.sameContent(users, given)) ||
        TRY(contents.sameContent(users, TRY(m_look.current(path)))))
        return false;
    if (m_look.isHidden(path))
        return true;
    const auto isCiphertext = [&](const Version& version) -> Result<bool> {
        return version.isFile() && version.size <= largestCompared &&
               workspace::isCiphertext(TRY(contents.read(version)));
    };
    if (TRY(isCiphertext(given)) && !TRY(isCiphertext(users)))
        return true;
    return TRY(m_screen.rule(path)).verdict >= workspace::FileFilter::Verdict::Stripped;
}

} // namespace paddock::review
