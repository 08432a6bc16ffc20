#pragma once

#include "core/rootfs/caller.h"

#include <chrono>
#include <mutex>

namespace paddock::rootfs {

/// The user's name and harmless preferences from their own git configuration. Keys, credential helpers
/// and URLs stay outside.
class GitSettings {
public:
    struct Files {
        std::string config; ///< It names /etc/gitignore as the file that holds `ignore`.
        std::string ignore; ///< Their global ignore rules.
    };
    /// As they apply in `project`. Thread-safe.
    Files of(const Caller& caller, const std::string& project);

private:
    std::mutex m_mutex;
    std::vector<std::string> m_sources; ///< The files that the answer came from.
    std::string m_key;
    std::chrono::steady_clock::time_point m_read;
    Files m_files;
};

} // namespace paddock::rootfs
