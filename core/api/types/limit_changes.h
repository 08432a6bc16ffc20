#pragma once

#include "core/api/types/values.h"

namespace paddock::api {

/// Limits to set, each written as in a policy file.
struct LimitChanges {
    static constexpr const char* typeName = "LimitChanges";
    std::optional<std::string> memory;
    std::optional<std::string> cpus;
    std::optional<std::string> processes;
    std::optional<std::string> disk;
    std::optional<std::string> time;
    std::optional<std::string> tokens;
    Any received; ///< As a caller sent it. Clients leave it alone.

    /// Those that are given, by their names in a policy's [limits]. A name that is no limit's is among them,
    /// so that the policy refuses a misspelt one.
    std::map<std::string, std::string> byName() const;

    void fields(auto& visit)
    {
        visit("memory", memory, omitIfEmpty, "A size as in a policy file, such as `2G`");
        visit("cpus", cpus, omitIfEmpty, "A number of CPUs, such as `1.5`");
        visit("processes", processes, omitIfEmpty, "A number of processes and threads, such as `2048`");
        visit("disk", disk, omitIfEmpty, "A size, such as `20G`");
        visit("time", time, omitIfEmpty, "How long a run may last, such as `8h`, or `none`");
        visit("tokens", tokens, omitIfEmpty, "A number of tokens, such as `2000000`, or `none`");
        visit.rest(received);
    }
};

} // namespace paddock::api
