#pragma once

#include "core/api/types/values.h"

namespace paddock::api {

enum class DependencyChangeKind { Added, Removed, Raised, Lowered, Source, Hash };
constexpr auto namesOf(DependencyChangeKind)
{
    return std::array{"added", "removed", "raised", "lowered", "source", "hash"};
}

/// What a change to a lock file does to one package.
struct DependencyChange {
    static constexpr const char* typeName = "DependencyChange";
    std::string name;
    DependencyChangeKind kind = DependencyChangeKind::Added;
    std::optional<std::string> from;
    std::optional<std::string> to;
    std::string oldSource;
    std::string newSource;
    std::optional<bool> direct;
    bool installScript = false;
    std::vector<std::string> ran;
    std::vector<std::string> contacted;
    std::vector<std::string> remarks;
    std::string sentence;
    std::string lockFile;

    bool operator==(const DependencyChange&) const = default;
    void fields(auto& visit)
    {
        visit("name", name);
        visit("kind", kind, "`source` and `hash` say what changed while the version stayed");
        visit("from", from, "Its old version, or null if it is new");
        visit("to", to, "Its new version, or null if it was removed");
        visit("old_source", oldSource, nullIfEmpty, "Where it came from, if that has changed");
        visit("new_source", newSource, nullIfEmpty,
              "Where it comes from now, if that has changed or is unusual");
        visit("direct", direct,
              "Whether the project itself asks for it. Null if the lock file does not tell");
        visit("install_script", installScript, "Whether the lock file says that it runs a script at install");
        visit("ran", ran, "The commands that its install script ran, where the record shows that");
        visit("contacted", contacted, "The hosts that those contacted");
        visit("remarks", remarks, "What `sentence` says after the name and the versions, in parts");
        visit("sentence", sentence, "All of this in words");
        visit("lock_file", lockFile, "Its path in the project");
    }
};

struct PackageCounts {
    static constexpr const char* typeName = "PackageCounts";
    std::int64_t added = 0;
    std::int64_t removed = 0;
    std::int64_t changed = 0;
    std::int64_t unreadFiles = 0;

    bool operator==(const PackageCounts&) const = default;
    void fields(auto& visit)
    {
        visit("added", added, "How many packages are new");
        visit("removed", removed, "How many are gone");
        visit("changed", changed, "How many have another version, source or hash");
        visit("unread_files", unreadFiles,
              "How many changed lock files could not be read, and are not counted");
    }
};

} // namespace paddock::api
