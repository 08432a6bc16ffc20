#pragma once

#include "core/record/database/database.h"

#include <set>
#include <vector>

namespace paddock::presets {

/// The rules that a sandbox would have needed, to do what it did without asking.
struct Proposal {
    struct Host {
        std::string rule;
        bool isPrivate = false;
        std::int64_t connections = 0;
        std::set<std::string> processes; ///< Some of them, as bytes from the sandbox.
    };
    std::vector<Host> hosts;
    bool truncated = false; ///< There were more than 500, and the most used are here.

    /// A [network] table for paddock.toml.
    std::string toml() const;
};

/// From the connections that the default `log`, an option or an answer of the user's let through. It reads
/// the sandbox's whole record, so call it on a worker.
Result<Proposal> proposePolicy(database::Database& database, const std::string& sandbox);

} // namespace paddock::presets
