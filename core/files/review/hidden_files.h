#pragma once

#include "core/files/review/trees.h"
#include "core/files/workspace/file_filter.h"

namespace paddock::review {

/// Knows the files of the project that hold something which the sandbox was never given: those that are
/// hidden, stripped of a secret or shown as ciphertext, at the start or by now. Nothing that the agent wrote
/// may take the place of one, not even in a commit, since git overwrites an ignored file without asking.
class HiddenFiles {
public:
    explicit HiddenFiles(Trees& trees);

    Result<bool> keeps(const std::string& path);

private:
    Trees& m_trees;
    workspace::FileFilter m_filter;
};

} // namespace paddock::review
