#pragma once

#include "core/base/text/json.h"
#include "core/record/audit/search.h"

namespace paddock::audit {

/// The event as an object. One that is no longer JSON has only its `seq`, its `kind` and `damaged`.
Json eventOf(const Entry& entry);

/// A piece of a file, a few megabytes at most.
struct Piece {
    std::string data;
    std::optional<std::int64_t> next; ///< The `after` of the next piece; empty at the end.
};

/// Each event as it was hashed, with `hash` added, and for terminal output `frames` in base64.
Result<Piece> exportLines(database::Database& database, const std::string& sandbox, std::int64_t after);

/// The id of the last main command's terminal, or else of the last terminal.
Result<std::string> lastTerminal(database::Database& database, const std::string& sandbox);
/// One terminal as asciicast v2.
Result<Piece> exportCast(database::Database& database, const std::string& sandbox, const std::string& session,
                         std::int64_t after);

/// One page that needs no other file and runs no script.
Result<std::string> exportReport(database::Database& database, const std::string& sandbox);

/// Calls `visit` for what the query finds, on page after page, until it returns false.
Result<> forEachFound(database::Database& database, const std::string& sandbox, Query query,
                      const std::function<bool(const Entry&)>& visit);

} // namespace paddock::audit
