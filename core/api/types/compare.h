#pragma once

#include "core/api/types/change.h"

/// The difference between two points of a sandbox, or of two sandboxes.
namespace paddock::api {

/// The parameters that name both points.
struct Points {
    std::string sandbox;
    std::string from = "start";
    std::string to = "now";

    bool operator==(const Points&) const = default;
    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("from", from,
              "The earlier point: `start`, `now`, a snapshot's tag, or `SANDBOX:POINT` for a point of "
              "another sandbox");
        visit("to", to, "The later point");
    }
};

struct CompareChanges {
    static constexpr Method method{"compare.changes", "What differs between two points"};
    Points points;

    void fields(auto& visit) { points.fields(visit); }

    struct Reply {
        std::vector<Change> changes;

        void fields(auto& visit)
        {
            visit("changes", changes, "As in a review, but without flags, versions or conflicts");
        }
    };
};

struct CompareFile {
    static constexpr Method method{"compare.file", "One change between two points, with its lines"};
    Points points;
    std::string path;

    void fields(auto& visit)
    {
        points.fields(visit);
        visit("path", path, required, "The change's path");
    }

    using Reply = Change;
};

struct CompareContent {
    static constexpr Method method{"compare.content", "A changed file as it is at the later point"};
    Points points;
    std::string path;

    void fields(auto& visit)
    {
        points.fields(visit);
        visit("path", path, required, "The change's path");
    }

    using Reply = FileContent;
};

struct ComparePatch {
    static constexpr Method method{"compare.patch", "The difference between two points as a patch",
                                   "A patch over 11 MB gives the error `limit`."};
    Points points;

    void fields(auto& visit) { points.fields(visit); }

    struct Reply {
        Bytes patch;

        void fields(auto& visit) { visit("patch", patch, "Without ignored files"); }
    };
};

} // namespace paddock::api
