#pragma once

#include "core/api/types/context.h"

/// What takes disk space.
namespace paddock::api {

/// One that can still be recovered.
struct RemovedSandbox {
    static constexpr const char* typeName = "RemovedSandbox";
    std::string id;
    std::string name;
    std::string project;
    std::string title;
    std::size_t changes = 0;
    bool work = false;
    std::uint64_t bytes = 0;
    Time removed;
    Time expires;

    void fields(auto& visit)
    {
        visit("id", id, "Tells it from others that had its name");
        visit("name", name);
        visit("project", project, "The project's folder");
        visit("title", title);
        visit("changes", changes, "How many files were left to review");
        visit("work", work, "Whether it has unexported work");
        visit("bytes", bytes, "What it takes on the disk");
        visit("removed", removed, "When it was removed");
        visit("expires", expires, "When it will be deleted");
    }
};

struct StorageUsage {
    static constexpr Method method{"storage.usage", "What takes disk space"};

    void fields(auto& /*visit*/) {}

    struct Workspace {
        std::string name;
        std::uint64_t bytes = 0;

        void fields(auto& visit)
        {
            visit("name", name);
            visit("bytes", bytes);
        }
    };
    struct Base {
        std::string project;
        std::uint64_t bytes = 0;
        bool used = false;

        void fields(auto& visit)
        {
            visit("project", project, "The project's folder");
            visit("bytes", bytes);
            visit("used", used, "Whether a sandbox needs them");
        }
    };
    struct Record {
        std::string name;
        std::string project;
        Time time;
        std::uint64_t bytes = 0;

        void fields(auto& visit)
        {
            visit("name", name, "The sandbox's name");
            visit("project", project, "The project's folder");
            visit("time", time, "When the sandbox was removed");
            visit("bytes", bytes, "Of the record and the final diff");
        }
    };
    struct Reply {
        std::vector<Workspace> sandboxes;
        std::vector<RemovedSandbox> setAside;
        std::vector<Base> bases;
        std::vector<Record> removed;
        std::uint64_t reclaimable = 0;
        int keepDays = 0;

        void fields(auto& visit)
        {
            visit("sandboxes", sandboxes, "Each listed sandbox's own files");
            visit("set_aside", setAside, "The `sandboxes` of `sandbox.removed`");
            visit("bases", bases, "The copies of each project that sandboxes start from");
            visit("removed", removed, "The records of removed sandboxes");
            visit("reclaimable", reclaimable, "How many bytes `storage.collect` would free");
            visit("keep_days", keepDays, "As set by `storage.keep`");
        }
    };
};

struct StorageCollect {
    static constexpr Method method{"storage.collect", "Free what is not needed",
                                   "Frees the bases that no sandbox uses, and what is past its time."};
    bool all = false;

    void fields(auto& visit)
    {
        visit("all", all,
              "Also delete the removed sandboxes that have no unexported work, and the records of all "
              "deleted ones");
    }

    struct Reply {
        std::uint64_t freed = 0;
        std::vector<std::string> deleted;
        std::vector<std::string> spared;

        void fields(auto& visit)
        {
            visit("freed", freed, "In bytes");
            visit("deleted", deleted, "The names of the removed sandboxes that it deleted");
            visit("spared", spared, "Of those that it kept for their unexported work");
        }
    };
};

struct StorageKeep {
    static constexpr Method method{"storage.keep",
                                   "Set how long the record and final diff of a removed sandbox are kept"};
    static constexpr int mostDays = 36'500;
    int days = 0;

    void fields(auto& visit) { visit("days", days, required, Range{0, mostDays}, "0 keeps none"); }

    using Reply = Empty;
};

struct Volume {
    std::string name;
    std::string project;
    std::string folder;
    std::uint64_t bytes = 0;
    std::vector<std::string> sandboxes;

    void fields(auto& visit)
    {
        visit("name", name);
        visit("project", project, nullIfEmpty,
              "The project's folder. Null for a name that starts with `@`, which all projects share");
        visit("folder", folder, "Where its files are");
        visit("bytes", bytes);
        visit("sandboxes", sandboxes, "The names of those that had it at their last start");
    }
};

struct VolumeList {
    static constexpr Method method{"volume.list", "The named volumes",
                                   "`sandbox.create` makes and mounts them, with its parameter `volumes`."};

    void fields(auto& /*visit*/) {}

    using Reply = std::vector<Volume>;
};

struct VolumeRemove {
    static constexpr Method method{"volume.remove", "Delete a volume",
                                   "One that is in use gives the error `state`."};
    std::string name;
    std::string project;
    std::optional<Context> context;
    bool force = false;

    void fields(auto& visit)
    {
        visit("name", name, required, "The volume's name");
        visit("project", project, "The folder of its project. A name that starts with `@` needs none");
        visit("context", context, "In place of `project`");
        visit("force", force, "Even if stopped sandboxes name it");
    }

    using Reply = Empty;
};

} // namespace paddock::api
