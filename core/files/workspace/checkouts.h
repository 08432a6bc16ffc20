#pragma once

#include "core/files/git/command.h"
#include "core/files/git/index.h"

#include "core/files/git/folders.h"
#include <map>

namespace paddock::workspace {

/// The user's git, for asking about a repository that may be anybody's, such as one that came in an archive.
/// It fetches nothing. `top` holds a ".git", and stands in for the repository's own checkout.
Result<git::Command> gitForAsking(const std::string& gitFolder, const std::string& top,
                                  const sys::Environment& environment);
/// The contents of objects, in the order of their ids.
Result<std::vector<std::string>> readObjects(const git::Command& git, const std::vector<std::string>& ids);

/// The repositories in the user's own project folder, and what each tracks. Paths are relative to the
/// project.
class Checkouts {
public:
    explicit Checkouts(std::string project) : m_project(std::move(project)) {}

    struct Checkout {
        std::string top;
        git::Folders folders;
        std::optional<git::Index> read;

        const git::Index& index();
        std::string inside(const std::string& path) const
        {
            return path.substr(top.empty() ? 0 : top.size() + 1);
        }
    };

    /// The nearest above the path, or null. It lasts as long as this.
    Checkout* around(const std::string& path);
    /// Whether git tracks this file, or anything in this folder.
    bool tracks(const std::string& path);

private:
    std::string m_project;
    std::map<std::string, std::optional<Checkout>> m_byFolder;
};

} // namespace paddock::workspace
