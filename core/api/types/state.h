#pragma once

#include "core/api/types/sandbox.h"

/// How a client keeps a copy of what the daemon knows.
namespace paddock::api {

struct StateSubscribe {
    static constexpr Method method{
        "state.subscribe", "Get the projects, sandboxes, requests and grants, and follow their changes",
        "The notifications `state.projects`, `state.sandbox`, `state.removed`, `state.requests` and "
        "`state.grants` follow. A client that is behind gets only the latest."};

    void fields(auto& /*visit*/) {}

    struct Reply {
        std::vector<Project> projects;
        std::vector<Sandbox> sandboxes;
        std::vector<Request> requests;
        std::vector<Grant> grants;

        void fields(auto& visit)
        {
            visit("projects", projects, "The projects that are remembered");
            visit("sandboxes", sandboxes, "Oldest first");
            visit("requests", requests, "As from `request.list`");
            visit("grants", grants, "As from `grant.list`");
        }
    };
};

struct StateProjects {
    static constexpr Topic topic{"state.projects", "The projects have changed"};
    std::vector<Project> projects;

    void fields(auto& visit) { visit("projects", projects, "The whole list"); }
};

struct StateSandbox {
    static constexpr Topic topic{"state.sandbox", "A sandbox is new or has changed"};
    Sandbox sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, "As it is now"); }
};

struct StateRemoved {
    static constexpr Topic topic{"state.removed", "A sandbox was removed"};
    std::string name;
    bool recoverable = false;

    void fields(auto& visit)
    {
        visit("name", name, "The sandbox's name");
        visit("recoverable", recoverable, "Whether `sandbox.recover` can bring it back");
    }
};

struct StateRequests {
    static constexpr Topic topic{"state.requests", "The requests have changed"};
    std::vector<Request> requests;

    void fields(auto& visit) { visit("requests", requests, "The whole list"); }
};

struct StateGrants {
    static constexpr Topic topic{"state.grants", "The grants have changed"};
    std::vector<Grant> grants;

    void fields(auto& visit) { visit("grants", grants, "The whole list"); }
};

} // namespace paddock::api
