#pragma once

#include "core/base/sys/files.h"
#include "core/files/tree/root.h"

#include <functional>

namespace paddock::git_work {

/// Gets a folder's path and entries, and takes out of the list the folders that are not to be entered.
using Visit = std::function<Result<>(const std::string& folder, std::vector<sys::FolderEntry>& entries)>;

/// Goes through the folders at and beneath `top` of a hostile tree, each before those in it.
Result<> walk(tree::Root& root, const std::string& top, const Visit& visit);

/// The absolute path that a ".git" file in `folder` names, or "" if the text is no such file's.
std::string linkedGitFolder(const std::string& folder, std::string_view text);

/// Reads a file of a few lines. Empty if there is none.
std::string readSmall(tree::Root& root, const std::string& path);

} // namespace paddock::git_work
