#pragma once

#include "core/setup/agents/user_files.h"

namespace paddock::agents {

/// A file that one of the user's settings names, and the sandbox would not see.
struct NamedFile {
    std::string source;
    std::string target;
};

/// Finds them in `settings`, which are the user's from `source` and will be at `target`. A setting is
/// rewritten if its file cannot be at the same place inside.
std::vector<NamedFile> findNamedFiles(Json& settings, const SettingsFile& file, const std::string& source,
                                      const std::string& target, const Owner& owner);

} // namespace paddock::agents
