#pragma once

#include "core/git/index.h"
#include "core/git/patterns.h"

#include <functional>
#include <map>
#include <memory>

namespace paddock::workspace {

/// Git's answer to "is this ignored?", for a tree that need not be a checkout on disk.
class Ignoring {
public:
    /// The content of a regular file, by its path in the project; empty if there is none.
    using ReadFile = std::function<std::string(const std::string& path)>;

    /// `globalRules` is the text of the user's own ignore file.
    Ignoring(std::string project, std::string_view globalRules, ReadFile read);

    /// A folder that holds a tracked file is not ignored, though its other files may be.
    bool isIgnored(const std::string& path, bool isFolder);
    bool isTracked(const std::string& path);
    /// Where in the project the repository of this checkout is; empty if `folder` is no top level.
    std::string gitFolderOf(const std::string& folder) const;

private:
    struct Repository {
        std::string top;
        std::string gitFolder;
        git::Patterns excludes;
        std::optional<git::Index> index; ///< Read when first needed.
    };
    struct Folder {
        std::size_t prefix = 0; ///< Of the paths inside it.
        git::Patterns rules;
        const Folder* outer = nullptr; ///< The nearest above that has rules, within the repository.
        std::shared_ptr<Repository> repository;
        bool excluded = false;
    };

    const Folder& folderAt(const std::string& path);
    Folder load(const std::string& path, const Folder* parent);
    bool matches(const Folder& parent, const std::string& path, bool isFolder) const;

    std::string m_project;
    git::Patterns m_global;
    ReadFile m_read;
    std::map<std::string, Folder> m_folders;
};

/// The text of the ignore file that the user's git would use everywhere.
std::string globalIgnoreRules(const std::string& home);

} // namespace paddock::workspace
