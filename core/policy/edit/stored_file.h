#pragma once

#include "core/base/sys/result.h"

#include <optional>

namespace paddock::editing {

/// A settings file, byte for byte. Its calls block.
struct StoredFile {
    std::string path;
    /// If not empty, no link may lead out of this folder: a commit can point one at any of the user's files.
    std::string within;

    /// Empty if there is none.
    Result<std::optional<std::string>> read() const;
    /// Replaces it whole, keeping its mode and any link to it. Code::Conflict unless it still holds
    /// `expected`.
    Result<> replace(const std::optional<std::string>& expected, std::string_view bytes) const;
};

} // namespace paddock::editing
