#include "core/record/database/secret_tables.h"

namespace paddock::database {

Result<std::vector<std::string>> readKeyringNames(Database& database)
{
    std::vector<std::string> names;
    TRY(database.run("SELECT name FROM keyring_names ORDER BY name", {},
                     [&](const Row& row) { names.push_back(row.text(0)); }));
    return names;
}

Change addKeyringName(std::string name)
{
    return [name = std::move(name)](Database& database) {
        return database.run("INSERT OR IGNORE INTO keyring_names VALUES (?)", {name});
    };
}

Change removeKeyringName(std::string name)
{
    return [name = std::move(name)](Database& database) {
        return database.run("DELETE FROM keyring_names WHERE name = ?", {name});
    };
}

Result<std::vector<SecretUse>> readSecretUses(Database& database)
{
    std::vector<SecretUse> uses;
    const auto add = [&](const Row& row) {
        uses.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.text(4), row.number(5)});
    };
    TRY(database.run("SELECT project, env, source, sandbox, host, time FROM secret_uses ORDER BY time", {},
                     add));
    return uses;
}

Change saveSecretUse(SecretUse use)
{
    return [use = std::move(use)](Database& database) {
        return database.run("INSERT OR REPLACE INTO secret_uses VALUES (?, ?, ?, ?, ?, ?)",
                            {use.project, use.env, use.source, use.sandbox, use.host, use.time});
    };
}

} // namespace paddock::database
