#include "core/isolation/rootfs/urls.h"

#include "core/base/text/words.h"

#include <algorithm>

namespace paddock::rootfs {
namespace {

/// Long, with digits or capitals among its small letters, as the tokens that some registries put in paths.
bool looksRandom(const std::string& part)
{
    const auto digits =
        std::ranges::count_if(part, [](char letter) { return letter >= '0' && letter <= '9'; });
    const auto capitals =
        std::ranges::count_if(part, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
    return part.size() >= 16 && digits + capitals >= 4;
}

} // namespace

std::string withoutUrlPasswords(std::string content)
{
    for (std::size_t at = 0; (at = content.find("://", at)) != std::string::npos;) {
        at += 3;
        const auto authority =
            std::string_view(content).substr(at, content.find_first_of("/ \t\r\n\"'", at) - at);
        if (const auto mark = authority.rfind('@');
            mark != std::string::npos && authority.substr(0, mark).contains(':'))
            content.erase(at, mark + 1);
    }
    return content;
}

std::optional<std::string> withoutCredentials(std::string value)
{
    for (std::size_t at = 0; (at = value.find("://", at)) != std::string::npos;) {
        at += 3;
        std::string url = value.substr(at, value.find_first_of(" \t\r\n", at) - at);
        const auto user = url.substr(0, url.find('/')).rfind('@');
        // A user's name is often a token; that of ssh://git@host is not.
        if (user != std::string::npos && url.substr(0, user) != "git") {
            value.erase(at, user + 1);
            url.erase(0, user + 1);
        }
        const auto path = std::min(url.find('/'), url.size());
        // A password with a slash in it looks like a port and a path.
        const bool splitPassword =
            url.substr(0, path).contains(':') && url.find('@', path) != std::string::npos;
        const auto parts = text::split(url.substr(path, url.find("://") - path), '/');
        if (splitPassword || url.contains('?') || std::ranges::any_of(parts, looksRandom))
            return std::nullopt;
    }
    return value;
}

} // namespace paddock::rootfs
