#pragma once

#include "core/base/sys/result.h"

#include <vector>

namespace paddock::git {

struct Setting {
    std::string name; ///< Such as "remote.origin.url"; the first and last parts are in lower case.
    std::string value;
    bool included = false; ///< It comes from a file that this one includes.
};

/// The settings of a file that the user owns, in order. A missing file has none.
Result<std::vector<Setting>> readConfig(const std::string& path);

struct InSandbox {
    bool standalone = false; ///< The repository sits in its checkout as ".git".
    bool decrypts = false;   ///< It has the key of a filter such as git-crypt.
};
/// The text of a repository's configuration for use in a sandbox: no credentials, and no signing,
/// since no key is there.
std::string configForSandbox(const std::vector<Setting>& settings, InSandbox use);

/// Whether the text has the name of a filter that encrypts, such as git-crypt's or transcrypt's.
bool namesEncryption(std::string_view text);

/// Whether a file system could take this name for ".git".
bool isDotGit(std::string_view name);

} // namespace paddock::git
