#pragma once

#include "core/base/sys/result.h"

namespace paddock::policy {

/// Where an image comes from.
struct ImageName {
    enum class Kind { Layout, Archive, Registry };

    Kind kind = Kind::Registry;
    std::string place;  ///< A path for expandPath(), or a registry's "host/repository".
    std::string tag;    ///< Which of the images there, or empty.
    std::string digest; ///< "sha256:…" if it is pinned.

    std::string text() const;
};

/// "oci:FOLDER[:TAG]", "docker-archive:FILE[:NAME]" or "[docker://]REPOSITORY[:TAG]", each of which may end
/// in "@sha256:…".
Result<ImageName> parseImageName(std::string_view written);

/// Whether `text` is exactly that many lower-case hexadecimal digits.
bool isHexOfLength(std::string_view text, std::size_t length);

} // namespace paddock::policy
