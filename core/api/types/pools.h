#pragma once

#include "core/api/types/context.h"
#include "core/api/types/sandbox.h"

namespace paddock::api {

constexpr int largestPool = 64;

/// Fresh sandboxes that are kept running until somebody takes one.
struct Pool {
    static constexpr const char* typeName = "Pool";
    std::string name;
    std::string project;
    std::string blueprint;
    int size = 0;
    std::vector<std::string> ready;
    std::uint64_t taken = 0;
    std::optional<std::string> error;

    void fields(auto& visit)
    {
        visit("name", name, "Other methods take it as their parameter `pool`");
        visit("project", project, "The path of its project's folder");
        visit("blueprint", blueprint, nullIfEmpty, "The blueprint of its sandboxes");
        visit("size", size, "How many sandboxes it keeps ready");
        visit("ready", ready,
              "The names of its unused sandboxes. Their own field `pool` has its name until they are taken");
        visit("taken", taken, "How many have been taken");
        visit("error", error, "Why the last start failed, or null");
    }
};

struct PoolCreate {
    static constexpr Method method{
        "pool.create", "Keep fresh sandboxes of a project ready",
        "It answers at once, before any is ready. Each sandbox has an empty home."};
    std::string pool;
    Context context;
    int size = 2;
    SandboxOptions options;

    void fields(auto& visit)
    {
        visit("pool", pool, required, "A name for the pool");
        visit("context", context, required);
        visit("size", size, Range{1, largestPool}, "How many sandboxes to keep ready");
        options.fields(visit);
    }
    using Reply = Pool;
};

struct PoolTake {
    static constexpr Method method{"pool.take", "Take a running sandbox from a pool",
                                   "If none is ready, it waits for the next. The call can be cancelled."};
    std::string pool;
    Keep keep = Keep::Always;

    void fields(auto& visit)
    {
        visit("pool", pool, required, "The pool's name");
        visit("keep", keep, "Unless it is `always`, the sandbox stops when its first command ends");
    }
    using Reply = Sandbox;
};

struct PoolResize {
    static constexpr Method method{"pool.resize", "Change how many sandboxes a pool keeps ready"};
    std::string pool;
    int size = 0;

    void fields(auto& visit)
    {
        visit("pool", pool, required, "The pool's name");
        visit("size", size, required, Range{1, largestPool}, "The new number");
    }
    using Reply = Pool;
};

struct PoolRefresh {
    static constexpr Method method{"pool.refresh", "Replace a pool's unused sandboxes",
                                   "The new ones hold the project and the policy as they are now."};
    std::string pool;

    void fields(auto& visit) { visit("pool", pool, required, "The pool's name"); }
    using Reply = Pool;
};

struct PoolRemove {
    static constexpr Method method{"pool.remove", "Remove a pool and its unused sandboxes"};
    std::string pool;

    void fields(auto& visit) { visit("pool", pool, required, "The pool's name"); }
    using Reply = Empty;
};

struct PoolList {
    static constexpr Method method{"pool.list", "List the pools"};

    void fields(auto& /*visit*/) {}
    using Reply = std::vector<Pool>;
};

struct PoolSubscribe {
    static constexpr Method method{"pool.subscribe", "List the pools, and follow them",
                                   "Each later change arrives as `pool.changed`."};

    void fields(auto& /*visit*/) {}
    using Reply = std::vector<Pool>;
};

struct PoolChanged {
    static constexpr Topic topic{"pool.changed", "A pool has changed, after `pool.subscribe`"};
    std::vector<Pool> pools;

    void fields(auto& visit) { visit("pools", pools, "All pools as they are now"); }
};

} // namespace paddock::api
