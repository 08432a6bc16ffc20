#pragma once

#include "core/api/types/review.h"

namespace paddock::api {

struct ReviewDestination {
    static constexpr Method method{"review.destination",
                                   "Read or set where a sandbox's changes are meant to go",
                                   "The destination is the checkout, until an export to a branch sets it. "
                                   "The changes are those that the "
                                   "destination lacks, and their conflicts and `review.check` are about it."};
    std::string sandbox;
    std::string work;
    std::optional<std::string> branch;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, workHelp);
        visit("branch", branch,
              "Sets it: to a branch that the sandbox has exported to, or if empty to the checkout");
    }

    struct Reply {
        std::string destination;
        std::string branch;
        std::string proposed;

        void fields(auto& visit)
        {
            visit("destination", destination, nullIfEmpty, "A branch, or null for the checkout");
            visit("branch", branch, nullIfEmpty, "That branch, or else the last one that was exported to");
            visit("proposed", proposed,
                  "A name for the next export to a branch: the sandbox's own, or one that no branch has");
        }
    };
};

} // namespace paddock::api
