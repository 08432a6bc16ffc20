#pragma once

#include "core/files/git/patterns.h"
#include "core/files/workspace/workspace.h"

namespace paddock::workspace {

/// What the policy and a file's name say about keeping it from a sandbox. It reads no file: FileFilter does.
class Hiding {
public:
    enum class Verdict { Visible, Hidden, HiddenUnlessTracked };

    Hiding(const std::string& project, const Options& options);

    /// `path` is relative to the project. A folder is hidden only if nothing in it can be revealed.
    Verdict judge(const std::string& path, bool isFolder) const;
    bool isRevealed(std::string_view path) const { return m_reveal.covers(path, false); }
    /// Whether the path is in a folder of Paddock's own.
    bool isLeftOut(std::string_view path) const;

    /// For git's own files only the patterns that name ".git" count: "logs" or "config" mean the project's.
    bool hidesInGit(std::string_view path, bool isFolder) const { return m_hideInGit.covers(path, isFolder); }
    bool revealsInGit(std::string_view path) const { return m_revealInGit.covers(path, false); }
    bool revealsAnyInGit() const { return !m_revealInGit.empty(); }

private:
    git::Patterns m_hide;
    git::Patterns m_reveal;
    git::Patterns m_hideInGit;
    git::Patterns m_revealInGit;
    std::vector<std::string> m_leftOut;
};

/// The pattern that matches this path and no other.
std::string patternFor(std::string_view path);

} // namespace paddock::workspace
