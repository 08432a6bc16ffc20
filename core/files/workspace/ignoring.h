#pragma once

#include "core/base/sys/process.h"
#include "core/files/git/index.h"
#include "core/files/git/patterns.h"

#include "core/files/git/folders.h"
#include <functional>
#include <map>
#include <memory>

namespace paddock::confined {
class Worker;
}

namespace paddock::workspace {

/// Git's answer to "is this ignored?", for a tree that need not be a checkout on disk.
class Ignoring {
public:
    /// The content of a regular file, by its path in the project; empty if there is none.
    using ReadFile = std::function<std::string(const std::string& path)>;

    /// For a tree in which a sandbox has written: only the worker reads those rules and indexes.
    struct Hostile {
        confined::Worker* worker;
        std::function<bool(const std::string& path)> includes;
    };

    /// With `usersGit`, from gitVariablesOf(), the user's git is asked for the rules that lie outside the
    /// tree, and for what it has come to track. Without, only the tree's own rules count.
    Ignoring(std::string project, std::optional<sys::Environment> usersGit, ReadFile read,
             std::optional<Hostile> hostile = std::nullopt);

    /// A folder that holds a tracked file is not ignored, though its other files may be.
    bool isIgnored(const std::string& path, bool isFolder);
    bool isTracked(const std::string& path);
    /// Where in the project the repository of this checkout is: see git::foldersInProject().
    git::Folders gitFoldersOf(const std::string& folder) const;
    /// Fails if git could not be asked, so that some answer was a guess.
    Result<> answered() const;

private:
    struct Rules {
        git::Patterns patterns;
        std::string hostile; ///< The text of a file that is left to the worker.

        bool empty() const { return patterns.empty() && hostile.empty(); }
    };
    struct Repository {
        std::string top;
        std::string gitFolder;
        Rules excludes;
        git::Patterns global;
        bool anyCase = false;
        std::optional<git::Index> index;  ///< Read when first needed.
        std::optional<git::Index> listed; ///< What the user's git tracks now; likewise.
    };
    struct Folder {
        std::size_t prefix = 0; ///< Of the paths inside it.
        Rules rules;
        const Folder* outer = nullptr; ///< The nearest above that has rules, within the repository.
        std::shared_ptr<Repository> repository;
        bool excluded = false;
    };

    const Folder& folderAt(const std::string& path);
    Folder load(const std::string& path, const Folder* parent);
    std::shared_ptr<Repository> loadRepository(const std::string& top, const std::string& gitFolder);
    git::Index listTracked(const std::string& top);
    bool matches(const Folder& parent, const std::string& path, bool isFolder);
    void addRules(Rules& rules, const std::string& path);
    std::optional<bool> match(const Rules& rules, std::string_view path, bool isFolder, bool anyCase);
    git::Index parseIndex(const std::string& path, const std::string& bytes);

    std::string m_project;
    std::optional<sys::Environment> m_usersGit;
    ReadFile m_read;
    std::optional<Hostile> m_hostile;
    std::map<std::string, Folder> m_folders;
    std::optional<Error> m_trouble;
};

/// The variables with which the user's git is run for a workspace. `stored` may be empty.
sys::Environment gitVariablesOf(const std::string& project, const std::string& home,
                                sys::Environment stored = {});

} // namespace paddock::workspace
