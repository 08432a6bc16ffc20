#pragma once

#include "core/files/remotes/remotes.h"

namespace paddock::remotes {

struct FileInside {
    std::string name; ///< In /run/paddock.
    std::string content;
    mode_t mode = 0644;
};

/// The remote helper, and the settings that lead git inside to it for these remotes. The sandbox's
/// /etc/gitconfig includes "git/config".
std::vector<FileInside> filesInside(const std::vector<Remote>& remotes);

} // namespace paddock::remotes
