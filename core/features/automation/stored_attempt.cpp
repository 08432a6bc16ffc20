#include "core/features/automation/stored_attempt.h"

#include "core/api/types/codec.h"

#include <nlohmann/json.hpp>

namespace paddock::evaluation {

database::Change saveAttempt(const std::string& sandbox, const StoredAttempt& attempt)
{
    return [sandbox, details = api::encodeText(attempt)](database::Database& database) {
        return database.run("INSERT OR REPLACE INTO attempts VALUES (?, ?)", {sandbox, details});
    };
}

database::Change eraseAttempt(const std::string& sandbox)
{
    return [sandbox](database::Database& database) {
        return database.run("DELETE FROM attempts WHERE sandbox = ?", {sandbox});
    };
}

Result<std::map<std::string, StoredAttempt>> readAttempts(database::Database& database)
{
    std::map<std::string, StoredAttempt> attempts;
    TRY(database.run("SELECT sandbox, details FROM attempts", {}, [&](const database::Row& row) {
        if (const auto stored = text::decodeJson(row.text(1)); stored && stored->is_object())
            if (auto attempt = api::decode<StoredAttempt>(*stored))
                attempts.emplace(row.text(0), std::move(*attempt));
    }));
    return attempts;
}

} // namespace paddock::evaluation
