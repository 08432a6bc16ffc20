#include "core/features/pulls/forge.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <cctype>

namespace paddock::pulls {
namespace {

bool consistsOf(std::string_view word, std::string_view punctuation)
{
    return !word.empty() && std::ranges::all_of(word, [&](unsigned char letter) {
        return (letter < 0x80 && std::isalnum(letter)) || punctuation.contains(static_cast<char>(letter));
    });
}

std::string percentEncoded(std::string_view word)
{
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string out;
    for (const char letter : word) {
        const auto byte = static_cast<unsigned char>(letter);
        if (consistsOf({&letter, 1}, "-._~/"))
            out += letter;
        else
            out += {'%', digits[byte >> 4], digits[byte & 15]};
    }
    return out;
}

/// Hooks print there too, so only an address on the forge itself counts.
std::string formInPushOutput(std::string_view output, const std::string& host)
{
    for (const auto& line : text::split(output, '\n')) {
        if (!line.starts_with("remote:"))
            continue;
        for (const auto& word : text::split(text::trim(line), ' '))
            for (const char* scheme : {"https://", "http://"})
                if ((word.starts_with(scheme + host + '/') || word.starts_with(scheme + host + ':')) &&
                    consistsOf(word, "-._~/:%?=&[]+") &&
                    (word.contains("/pull") || word.contains("/compare") || word.contains("/merge_requests")))
                    return word;
    }
    return {};
}

} // namespace

std::optional<Repository> Repository::parse(std::string_view url)
{
    Repository found;
    const auto mark = url.find("://");
    const auto scheme = mark == url.npos ? "ssh" : text::lowerAscii(url.substr(0, mark));
    if (mark != url.npos)
        url.remove_prefix(mark + 3);
    const bool isWeb = scheme == "https" || scheme == "http";
    found.overSsh = scheme == "ssh" || scheme == "git+ssh" || scheme == "ssh+git";
    const auto end = url.find(mark == url.npos ? ':' : '/');
    if (end == url.npos || url.find('/') < end || !(isWeb || found.overSsh || scheme == "git"))
        return {};

    auto host = url.substr(0, end);
    host.remove_prefix(host.rfind('@') + 1);
    found.host = text::lowerAscii(isWeb && !host.ends_with(":443") ? host : host.substr(0, host.find(':')));
    if (scheme == "http")
        found.scheme = scheme;
    // The names under which the large forges take ssh on port 443.
    for (const char* other :
         {"ssh.github.com", "www.github.com", "altssh.gitlab.com", "altssh.bitbucket.org"})
        if (found.host == other)
            found.host.erase(0, found.host.find('.') + 1);

    const auto parts = text::split(url.substr(end + 1), '/');
    found.path = text::join(parts, "/");
    if (found.path.ends_with(".git"))
        found.path.resize(found.path.size() - 4);
    // A path from the root is a plain server's, which has no pages.
    const bool isOnPlainServer = mark == url.npos && url.substr(end + 1).starts_with('/') && parts.size() > 2;
    if (parts.size() < 2 || isOnPlainServer || found.host.starts_with('-') ||
        !consistsOf(found.host, "-._:") || !consistsOf(found.path, "-._~/%+") ||
        std::ranges::count(parts, "..") > 0)
        return {};
    return found;
}

bool Repository::isSameAs(const Repository& other) const
{
    return text::lowerAscii(name()) == text::lowerAscii(other.name());
}

std::optional<PullAddress> PullAddress::parse(std::string_view url)
{
    constexpr std::string_view mark = "/pull/";
    const auto at = url.rfind(mark);
    if (at == url.npos || !url.starts_with("http"))
        return {};
    const auto repository = Repository::parse(url.substr(0, at));
    const auto number = url.substr(at + mark.size());
    if (!repository || number.empty() || number.size() > 12 ||
        number.find_first_not_of("0123456789") != number.npos)
        return {};
    return PullAddress{*repository, std::string(number)};
}

std::string formFor(const Repository& from, const std::string& branch, const Repository& into,
                    const std::string& base, std::string_view pushOutput)
{
    const auto& host = from.host;
    const auto source = percentEncoded(branch);
    const auto target = percentEncoded(base);
    const auto head = from.isSameAs(into) ? source : from.owner() + ':' + source;
    auto comparison = into.page() + "/compare/" + (base.empty() ? head : target + "..." + head);
    if (host.contains("github") || host.ends_with(".ghe.com"))
        return comparison + "?expand=1";
    // A forge that knows of a pull request for the branch answers a push with that one.
    if (auto given = formInPushOutput(pushOutput, host); !given.empty())
        return given;
    if (host.contains("gitlab"))
        return from.page() + "/-/merge_requests/new?merge_request%5Bsource_branch%5D=" + source +
               (base.empty() ? "" : "&merge_request%5Btarget_branch%5D=" + target);
    if (host == "bitbucket.org")
        return from.page() + "/pull-requests/new?source=" + source + (base.empty() ? "" : "&dest=" + target);
    if (host == "codeberg.org" || host.contains("gitea") || host.contains("forgejo"))
        return comparison;
    return from.page();
}

} // namespace paddock::pulls
