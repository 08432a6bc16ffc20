#pragma once

#include <optional>
#include <string>
#include <string_view>

/// The addresses of repositories on forges, and of their pages.
namespace paddock::pulls {

struct Repository {
    std::string scheme = "https"; ///< Of its pages.
    std::string host;             ///< With a port only if its pages have that too.
    std::string path;             ///< Such as "acme/shop".
    bool overSsh = false;

    /// From a remote's URL, in any of git's forms. Empty for a folder, and for what is no forge's.
    static std::optional<Repository> parse(std::string_view url);

    std::string name() const { return host + '/' + path; }
    std::string owner() const { return path.substr(0, path.find('/')); }
    std::string page() const { return scheme + "://" + name(); }
    bool isSameAs(const Repository& other) const;
};

struct PullAddress {
    Repository repository;
    std::string number;

    /// From the address of its page on GitHub.
    static std::optional<PullAddress> parse(std::string_view url);
    std::string url() const { return repository.page() + "/pull/" + number; }
};

/// The form for a pull request of `branch` in `from`. `base` may be empty. Where the host's name does not
/// tell the kind of forge, it is the address that the forge gave in `pushOutput`, or the repository's page.
std::string formFor(const Repository& from, const std::string& branch, const Repository& into,
                    const std::string& base, std::string_view pushOutput);

} // namespace paddock::pulls
