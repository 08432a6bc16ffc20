#include "core/isolation/rootfs/urls.h"

#include "core/base/text/words.h"

#include "core/base/text/urls.h"
#include "core/files/secret_scan/tokens.h"
#include <algorithm>

namespace paddock::rootfs {
namespace {

/// Some registries put a token in the path. This suspects more than the scan of a project does, since a
/// mistake here costs only a setting, and there a file.
bool mayBeToken(const std::string& part)
{
    const auto digits =
        std::ranges::count_if(part, [](char letter) { return letter >= '0' && letter <= '9'; });
    const auto capitals =
        std::ranges::count_if(part, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
    return secret_scan::looksRandom(part) || (part.size() >= 16 && digits + capitals >= 4);
}

} // namespace

std::optional<std::string> withoutCredentials(std::string_view setting)
{
    std::string value = text::withoutUrlCredentials(setting);
    for (std::size_t at = 0; (at = value.find("://", at)) != std::string::npos;) {
        at += 3;
        const std::string url = value.substr(at, value.find_first_of(" \t\r\n", at) - at);
        const auto path = std::min(url.find('/'), url.size());
        // A password with a slash in it looks like a port and a path.
        const bool splitPassword =
            url.substr(0, path).contains(':') && url.find('@', path) != std::string::npos;
        auto parts = text::split(url.substr(path, url.find("://") - path), '/');
        if (const auto user = url.substr(0, path).rfind('@'); user != std::string::npos)
            parts.push_back(url.substr(0, user));
        if (splitPassword || url.contains('?') || std::ranges::any_of(parts, mayBeToken))
            return std::nullopt;
    }
    return value;
}

} // namespace paddock::rootfs
