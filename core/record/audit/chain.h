#pragma once

#include "core/record/database/database.h"

#include <optional>

/// Reading, checking and exporting a sandbox's record. Whatever takes a Database blocks, and belongs on a
/// worker with a connection of its own.
namespace paddock::audit {

struct Fault {
    enum class Type { Changed, Removed, Added, CutOff, Head };

    std::int64_t seq = 0; ///< The first event that is wrong or missing.
    Type type = Type::Changed;
    std::string message;
};

struct Verification {
    std::int64_t events = 0; ///< How many are intact, from the first.
    std::string head;        ///< The hash of the last of those.
    std::optional<Fault> fault;
};

/// Walks the hash chain. `earlierHead`, unless it is empty, must be the hash of one of its events.
Result<Verification> verifyChain(database::Database& database, const std::string& sandbox,
                                 const std::string& earlierHead = {});

} // namespace paddock::audit
