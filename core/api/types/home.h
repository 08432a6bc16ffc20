#pragma once

#include "core/api/types/context.h"

/// Which home a project's sandboxes start with, and what one has put into its own.
namespace paddock::api {

struct ProjectHome {
    static constexpr Method method{"project.home", "Show or choose whether a project uses the shared home"};
    Context context;
    std::optional<bool> shared;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("shared", shared, "Give it to choose. It holds from each sandbox's next start");
    }

    struct Reply {
        std::string project;
        bool shared = false;
        std::vector<std::string> projects;
        std::string shares;

        void fields(auto& visit)
        {
            visit("project", project, "The project's folder");
            visit("shared", shared, "Whether it uses the shared home");
            visit("projects", projects, "All projects that do");
            visit("shares", shares, "What they share, in words");
        }
    };
};

enum class HomeItemKind { File, Link, Folder, Cache };
constexpr auto namesOf(HomeItemKind)
{
    return std::array{"file", "link", "folder", "cache"};
}

enum class HomeItemStatus { Added, Changed, Deleted };
constexpr auto namesOf(HomeItemStatus)
{
    return std::array{"added", "changed", "deleted"};
}

/// One change, or all those in a folder or cache.
struct HomeItem {
    std::string path;
    HomeItemKind kind = HomeItemKind::File;
    HomeItemStatus status = HomeItemStatus::Changed;
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    std::string version;
    std::string text;
    bool cut = false;

    bool operator==(const HomeItem&) const = default;
    void fields(auto& visit)
    {
        visit("path", path, "With `~` for the home");
        visit("kind", kind, "A folder or cache stands for all the changes in it");
        visit("status", status);
        visit("files", files, "How many files changed");
        visit("bytes", bytes, "Their size");
        visit("version", version, "Differs once one of them changes");
        visit("text", text, nullIfEmpty, "A link's target, or the start of a text file");
        visit("cut", cut, "Whether the file goes on after `text`");
    }
};

struct HomeListing {
    static constexpr const char* typeName = "HomeListing";
    std::vector<HomeItem> items;
    std::size_t more = 0;

    void fields(auto& visit)
    {
        visit("items", items, "Up to 1,000");
        visit("more", more, "How many more there are");
    }
};

struct HomeList {
    static constexpr Method method{"home.list", "What a sandbox has put into its home"};
    std::string sandbox;
    std::vector<std::string> paths;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of a sandbox, which may be a removed one");
        visit("paths", paths, "List only what is at these paths or in them");
    }

    using Reply = HomeListing;
};

struct HomeChoice {
    std::string path;
    std::string version;

    void fields(auto& visit)
    {
        visit("path", path, required, "As `home.list` gives it");
        visit("version", version, "If it is out of date, the error is `conflict`, and nothing is kept");
    }
};

struct HomeKeep {
    static constexpr Method method{"home.keep",
                                   "Keep what a sandbox has put into its home for the project's other ones",
                                   "Answers with what it kept."};
    std::string sandbox;
    std::optional<std::vector<HomeChoice>> items;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of a sandbox, which may be a removed one");
        visit("items", items, "What to keep. Without it, all is kept");
    }

    using Reply = HomeListing;
};

} // namespace paddock::api
