#pragma once

#include "core/api/types/values.h"

namespace paddock::api {

/// How a conflict is settled: by the project's side, by the sandbox's, or with both between markers.
enum class Resolution { Mine, Theirs, Markers };
constexpr auto namesOf(Resolution)
{
    return std::array{"mine", "theirs", "markers"};
}

/// A path that could not be merged.
struct Conflict {
    struct Region {
        int line = 0;
        std::string mine;
        std::string theirs;

        void fields(auto& visit)
        {
            visit("line", line, "Where it is, in the side that is being written to");
            visit("mine", mine, "The project's lines");
            visit("theirs", theirs, "The sandbox's lines");
        }
    };

    std::string path;
    std::string reason;
    std::vector<Resolution> choices;
    std::vector<Region> regions;

    void fields(auto& visit)
    {
        visit("path", path, "Relative to the project");
        visit("reason", reason,
              "Goes on from the path: \"was changed both in your project and in the sandbox\"");
        visit("choices", choices,
              "Those that are possible of `mine` (the project's side), `theirs` (the sandbox's) and "
              "`markers` (both, between conflict markers)");
        visit("regions", regions, "For text, each place that conflicts");
    }
};

/// The `data` of an error.
struct ErrorData {
    static constexpr const char* typeName = "ErrorData";
    Error::Code type = Error::Code::System;
    std::optional<std::string> log;
    std::vector<Conflict> conflicts;

    void fields(auto& visit)
    {
        visit("type", type,
              "After `conflict`, nothing was written. `unsupported` means that the machine lacks a feature");
        visit("log", log, omitIfEmpty, "The end of the output of a set-up that failed");
        visit("conflicts", conflicts, omitIfEmpty,
              "After a merge that failed. Repeat the call with a choice for each in `resolve`");
    }
};

} // namespace paddock::api
