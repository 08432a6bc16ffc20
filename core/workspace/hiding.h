#pragma once

#include "core/git/patterns.h"
#include "core/workspace/workspace.h"

namespace paddock::workspace {

/// Decides which of the project's files stay out of a sandbox.
class Hiding {
public:
    enum class Verdict { Visible, Hidden, HiddenUnlessTracked };

    Hiding(std::string project, const Options& options);

    /// `path` is relative to the project, and outside any ".git". A file that may be a key is read.
    /// A folder is hidden only if nothing in it can be revealed.
    Verdict judge(const std::string& path, bool isFolder) const;
    /// Whether the path is in a folder of Paddock's own.
    bool isLeftOut(std::string_view path) const;

private:
    std::string m_project;
    git::Patterns m_hide;
    git::Patterns m_reveal;
    std::vector<std::string> m_leftOut;
};

} // namespace paddock::workspace
