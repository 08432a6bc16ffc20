#pragma once

#include "core/record/database/database.h"

#include <optional>
#include <vector>

namespace paddock::audit {

/// An event as it is stored.
struct Entry {
    std::int64_t seq = 0;
    std::string kind;
    std::string body; ///< JSON.
    std::string hash;
    std::string excerpt; ///< The line of terminal output that a search found.

    /// Of an `output` event: the hash of its frames.
    std::string attachment() const;
};

/// The frames of an `output` event. Empty if they are gone.
std::optional<std::string> attachmentOf(database::Database& database, const std::string& sandbox,
                                        const Entry& entry);

struct Query {
    /// Each must occur in the event or its terminal output, whatever the case of its ASCII letters.
    std::vector<std::string> words;
    std::vector<std::string> kinds; ///< Empty for all.
    bool deniedOnly = false;
    std::int64_t after = 0; ///< Only later events are looked at.
    bool newestFirst = false;
    std::optional<std::int64_t> cursor; ///< The last `seq` that has been looked at.
    std::size_t limit = 200;
};

struct Page {
    std::vector<Entry> entries;
    std::optional<std::int64_t> next; ///< The cursor to go on with; empty at the end.
    std::int64_t last = 0;            ///< The newest `seq` on record.
};

/// One page. It ends early, perhaps with no entries, after a megabyte or a tenth of a second.
Result<Page> searchRecord(database::Database& database, const std::string& sandbox, const Query& query);

} // namespace paddock::audit
