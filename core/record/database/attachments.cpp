#include "core/record/database/attachments.h"

namespace paddock::database {

Change saveAttachment(std::string sandbox, std::string sha256, std::string data)
{
    return [sandbox = std::move(sandbox), sha256 = std::move(sha256),
            data = std::move(data)](Database& database) {
        return database.run(
            "INSERT OR IGNORE INTO attachments SELECT id, ?, CAST(? AS BLOB) FROM sandboxes WHERE id = ?",
            {sha256, data, sandbox});
    };
}

Result<std::optional<std::string>> readAttachment(Database& database, const std::string& sandbox,
                                                  const std::string& sha256)
{
    std::optional<std::string> data;
    TRY(database.run("SELECT data FROM attachments WHERE sandbox = ? AND sha256 = ?", {sandbox, sha256},
                     [&](const Row& row) { data = row.text(0); }));
    return data;
}

} // namespace paddock::database
