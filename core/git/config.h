#pragma once

#include "core/sys/result.h"

#include <vector>

namespace paddock::git {

struct Setting {
    std::string name; ///< Such as "remote.origin.url"; the first and last parts are in lower case.
    std::string value;
    bool included = false; ///< It comes from a file that this one includes.
};

/// The settings of a file that the user owns, in order. A missing file has none.
Result<std::vector<Setting>> readConfig(const std::string& path);

/// The text of a repository's configuration for use in a sandbox: no credentials, and no signing,
/// since no key is there. With `standalone`, the repository sits in its checkout as ".git".
std::string configForSandbox(const std::vector<Setting>& settings, bool standalone);

/// Takes tokens and passwords out of every URL in the text.
std::string withoutCredentials(std::string_view text);

/// Whether a file system could take this name for ".git".
bool isDotGit(std::string_view name);

} // namespace paddock::git
