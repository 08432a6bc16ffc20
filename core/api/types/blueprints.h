#pragma once

#include "core/api/types/context.h"

/// What sandboxes can start from, and the cache of what was built for them.
namespace paddock::api {

struct Blueprint {
    std::string name;
    std::string description;
    std::string origin;
    bool trusted = false;
    std::string extends;
    std::string image;
    std::string dockerfile;
    std::string installAgent;
    std::vector<std::string> setup;

    void fields(auto& visit)
    {
        visit("name", name, "Other methods take it as their parameter `blueprint`");
        visit("description", description, "Its author's words. It may be empty");
        visit("origin", origin, "Where it is defined, in words");
        visit("trusted", trusted,
              "False if it is in a repository's policy that the user has not trusted yet");
        visit("extends", extends, nullIfEmpty, "The blueprint that it builds on");
        visit("image", image, nullIfEmpty, "The image that it starts from");
        visit("dockerfile", dockerfile, nullIfEmpty, "The Dockerfile that it follows");
        visit("install_agent", installAgent, nullIfEmpty, "The agent that it installs");
        visit("setup", setup, "Its set-up commands");
    }
};

struct BlueprintList {
    static constexpr Method method{"blueprint.list", "List the blueprints that a project can use",
                                   "Those of a file that is not trusted yet are listed too."};
    Context context;

    void fields(auto& visit) { visit("context", context, required); }
    using Reply = std::vector<Blueprint>;
};

/// A build that is under way.
struct Build {
    std::string id;
    std::string project;
    std::string blueprint;
    std::string title;
    std::size_t step = 0;
    std::size_t steps = 0;
    std::string sandbox;

    void fields(auto& visit)
    {
        visit("build", id, "Its id, for `blueprint.cancel`");
        visit("project", project, "The path of the project's folder");
        visit("blueprint", blueprint, "The blueprint's name");
        visit("title", title, nullIfEmpty, "What is being done. Null while everything is found in the cache");
        visit("step", step, "Counts from 1 within one cached layer, and is 0 outside a step");
        visit("steps", steps, "How many steps that layer has");
        visit("sandbox", sandbox, nullIfEmpty, "The sandbox in which the step runs");
    }
};

struct BlueprintProgress {
    static constexpr Topic topic{"blueprint.progress", "How the build of a blueprint goes",
                                 "It is sent to the caller of a method that builds. The first one only tells "
                                 "the id `build`, and has a "
                                 "null `title`. A client that falls behind misses some."};
    Build build;
    std::string output;

    void fields(auto& visit)
    {
        build.fields(visit);
        visit("output", output, "New lines of output, which are safe to show");
    }
};

struct BlueprintBuild {
    static constexpr Method method{
        "blueprint.build", "Run a blueprint's set-up, unless it is cached",
        "While it builds, the caller gets `blueprint.progress`. A build ends when its caller leaves or sends "
        "`rpc.cancel`. When a step fails, the error's type is `state`, and its `data.log` holds the last "
        "16 kB of output. All of this also holds for a `sandbox.create` that has to build."};
    Context context;
    std::string blueprint;
    bool rebuild = false;
    std::vector<std::string> allow;
    std::vector<std::string> allowPrivate;
    bool ask = true;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("blueprint", blueprint, required, "The blueprint's name");
        visit("rebuild", rebuild, "Fetch and run everything again");
        visit("allow", allow, "More hosts that the set-up may reach");
        visit("allow_private", allowPrivate, "The same for hosts with private addresses");
        visit("ask", ask, "Whether other hosts are asked about, rather than denied");
    }

    struct Reply {
        std::string blueprint;
        std::vector<std::string> layers;
        std::string imageDigest;
        std::vector<std::string> notices;

        void fields(auto& visit)
        {
            visit("blueprint", blueprint, "The blueprint's name");
            visit("layers", layers, "The ids of its overlay layers in the cache, topmost first");
            visit("image_digest", imageDigest, nullIfEmpty, "The digest of its image");
            visit("notices", notices, "Sentences for the user");
        }
    };
};

struct BlueprintCancel {
    static constexpr Method method{"blueprint.cancel", "End a build",
                                   "The call that builds then fails as `cancelled`."};
    std::string build;

    void fields(auto& visit) { visit("build", build, required, "The build's id"); }
    using Reply = Empty;
};

struct BlueprintLog {
    static constexpr Method method{"blueprint.log", "Read the output of a blueprint's last set-up",
                                   "If none has run in this project, the error is `not-found`."};
    Context context;
    std::string blueprint;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("blueprint", blueprint, required, "The blueprint's name");
    }

    struct Reply {
        std::string log;

        void fields(auto& visit) { visit("log", log, "Lines that are safe to show"); }
    };
};

enum class CacheItemKind { Layer, Image, Repository, Damaged };
constexpr auto namesOf(CacheItemKind)
{
    return std::array{"layer", "image", "repository", "damaged"};
}

struct CacheItem {
    static constexpr const char* typeName = "CacheItem";
    std::string id;
    CacheItemKind kind = CacheItemKind::Layer;
    std::string name;
    std::string project;
    std::string digest;
    Time created;
    std::uint64_t bytes = 0;
    bool used = false;

    void fields(auto& visit)
    {
        visit("id", id);
        visit("kind", kind);
        visit("name", name, "Of the blueprint, image or repository");
        visit("project", project, nullIfEmpty, "The project that it was built for");
        visit("digest", digest, nullIfEmpty, "Of what was fetched");
        visit("created", created, nullIfEmpty);
        visit("bytes", bytes, "Its size on disk");
        visit("used", used, "Whether a sandbox uses it");
    }
};

struct BlueprintCache {
    static constexpr Method method{"blueprint.cache", "List what is cached, and what is being built"};

    void fields(auto& /*visit*/) {}

    struct Reply {
        std::vector<CacheItem> items;
        std::vector<Build> builds;

        void fields(auto& visit)
        {
            visit("items", items, "What is cached");
            visit("builds", builds, "The builds that are under way");
        }
    };
};

struct BlueprintPrune {
    static constexpr Method method{"blueprint.prune", "Remove outdated cached items that no sandbox uses",
                                   "It fails as `state` while something is being built."};
    bool all = false;

    void fields(auto& visit)
    {
        visit("all", all, "Also the newest ones, which the next start then builds again");
    }

    struct Reply {
        std::vector<CacheItem> removed;
        std::uint64_t freed = 0;

        void fields(auto& visit)
        {
            visit("removed", removed, "The items that were removed");
            visit("freed", freed, "Their bytes");
        }
    };
};

} // namespace paddock::api
