#pragma once

#include "core/base/sys/caller.h"

namespace paddock::rootfs {

/// The user's name and harmless preferences from their own git configuration. Keys, credential helpers
/// and URLs stay outside.
struct GitSettings {
    struct Files {
        std::string config; ///< It names /etc/gitignore as the file that holds `ignore`.
        std::string ignore; ///< Their global ignore rules.
    };
    /// As they apply in `project`. Thread-safe.
    static Files of(const sys::Caller& caller, const std::string& project);
};

} // namespace paddock::rootfs
