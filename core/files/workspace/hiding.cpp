#include "core/files/workspace/hiding.h"

#include "core/files/tree/transaction.h"
#include "core/files/workspace/file_kinds.h"

#include <algorithm>

namespace paddock::workspace {
namespace {

git::Patterns patternsAboutGit(std::vector<std::string> lines)
{
    std::erase_if(lines, [](const std::string& line) {
        return !('/' + line.substr(line.starts_with('!') ? 1 : 0) + '/').contains("/.git/");
    });
    return git::Patterns(lines);
}

} // namespace

Hiding::Hiding(const std::string& project, const Options& options)
    : m_hide(options.hide), m_reveal(options.reveal), m_hideInGit(patternsAboutGit(options.hide)),
      m_revealInGit(patternsAboutGit(options.reveal))
{
    for (const auto& folder : options.leaveOut)
        if (folder != project && sys::isWithin(folder, project))
            m_leftOut.push_back(folder.substr(project.size() + 1));
}

Hiding::Verdict Hiding::judge(const std::string& path, bool isFolder) const
{
    if (isFolder)
        return m_reveal.empty() && m_hide.covers(path, true) ? Verdict::Hidden : Verdict::Visible;
    if (isRevealed(path))
        return Verdict::Visible;
    if (m_hide.covers(path, false))
        return Verdict::Hidden;

    const auto name = std::string_view(path).substr(path.rfind('/') + 1);
    const bool isLogin = hasLoginName(name);
    if ((!isLogin && !hasSecretName(name)) || liesInPackages(path))
        return Verdict::Visible;
    return isLogin ? Verdict::Hidden : Verdict::HiddenUnlessTracked;
}

bool Hiding::isLeftOut(std::string_view path) const
{
    return path.starts_with(journal::stagingPrefix) ||
           std::ranges::any_of(m_leftOut, [&](const auto& folder) { return sys::isWithin(path, folder); });
}

std::string patternFor(std::string_view path)
{
    std::string pattern = "/";
    for (const char letter : path)
        pattern.append(std::string_view("*?[\\").contains(letter) ? "\\" : "").push_back(letter);
    if (pattern.ends_with(' '))
        pattern.insert(pattern.size() - 1, "\\");
    return pattern;
}

} // namespace paddock::workspace
