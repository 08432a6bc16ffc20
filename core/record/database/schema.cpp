#include "core/record/database/schema.h"

#include <array>

namespace paddock::database {
namespace {

/// The first that was released.
constexpr std::int64_t firstVersion = 3;

/// The first entry makes that schema, and each later one takes it to the next version. A released entry is
/// never edited. Times are milliseconds since 1970.
constexpr std::array migrations{
    R"(
    CREATE TABLE projects (path TEXT PRIMARY KEY);
    CREATE TABLE sandboxes (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, project TEXT NOT NULL,
        created INTEGER NOT NULL, removed INTEGER,
        details TEXT NOT NULL  -- JSON
    );
    CREATE INDEX sandboxes_by_name ON sandboxes (name, created);
    CREATE TABLE events (
        sandbox TEXT NOT NULL, seq INTEGER NOT NULL, kind TEXT NOT NULL,
        body TEXT NOT NULL,  -- the event's JSON, as the API gives it
        hash TEXT NOT NULL,  -- SHA-256 of the previous hash (first: the sandbox's id) and the body
        UNIQUE (sandbox, seq)
    );
    CREATE TABLE chains (sandbox TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL);
    CREATE TABLE decisions (
        sandbox TEXT NOT NULL, time INTEGER NOT NULL, request TEXT NOT NULL, kind TEXT NOT NULL,
        target TEXT NOT NULL, private INTEGER NOT NULL, verdict TEXT NOT NULL, scope TEXT NOT NULL
    );
    CREATE INDEX decisions_by_sandbox ON decisions (sandbox);
    CREATE TABLE grants (
        id TEXT PRIMARY KEY, sandbox TEXT, project TEXT NOT NULL, kind TEXT NOT NULL, target TEXT NOT NULL,
        private INTEGER NOT NULL, verdict TEXT NOT NULL, scope TEXT NOT NULL, expires INTEGER,
        data TEXT, choice TEXT, note TEXT
    );
    CREATE TABLE trusted (project TEXT PRIMARY KEY, content TEXT NOT NULL);  -- of paddock.toml
    CREATE TABLE passed_variables (
        project TEXT NOT NULL, file TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (project, file, name)
    );
    CREATE TABLE screens (
        sandbox TEXT PRIMARY KEY, rows INTEGER NOT NULL, cols INTEGER NOT NULL, repaint TEXT NOT NULL
    );
    CREATE TABLE attachments (  -- recorded terminal output
        sandbox TEXT NOT NULL, sha256 TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (sandbox, sha256)
    );
    CREATE TABLE event_index (
        sandbox TEXT NOT NULL, block INTEGER NOT NULL, trigrams BLOB NOT NULL, words BLOB,
        UNIQUE (sandbox, block)
    );
    CREATE TABLE eval_runs (
        eval TEXT NOT NULL, number INTEGER NOT NULL, project TEXT NOT NULL, scenario TEXT NOT NULL,
        started INTEGER NOT NULL, state TEXT NOT NULL, details TEXT NOT NULL, PRIMARY KEY (eval, number)
    );
    CREATE TABLE keyring_names (name TEXT PRIMARY KEY);
    CREATE TABLE secret_uses (
        project TEXT NOT NULL, env TEXT NOT NULL, source TEXT NOT NULL, sandbox TEXT NOT NULL,
        host TEXT NOT NULL, time INTEGER NOT NULL, PRIMARY KEY (project, env, source)
    );
    )",
    R"(
    CREATE TABLE attempts (sandbox TEXT PRIMARY KEY, details TEXT NOT NULL);  -- JSON
    CREATE TABLE positions (  -- how far the record has each stream that a runner may send again
        sandbox TEXT NOT NULL, stream TEXT NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (sandbox, stream)
    );
    CREATE TABLE used_names (stem TEXT PRIMARY KEY, number INTEGER NOT NULL);  -- the last STEM-NUMBER that was chosen
    INSERT INTO used_names
        SELECT substr(stem, 1, length(stem) - 1), max(CAST(substr(name, length(stem) + 1) AS INTEGER))
        FROM (SELECT name, rtrim(name, '0123456789') AS stem FROM sandboxes)
        WHERE stem GLOB '*-' AND length(name) - length(stem) BETWEEN 1 AND 4 GROUP BY stem;
    )",
};
constexpr std::int64_t currentVersion = firstVersion + std::ssize(migrations) - 1;

} // namespace

Result<std::int64_t> migrate(Database& database)
{
    std::int64_t found = 0;
    TRY(database.run("PRAGMA user_version", {}, [&](const Row& row) { found = row.number(0); }));
    if (found < 0 || found > currentVersion)
        return fail(Error::Code::Unsupported, "it was written by a later Paddock (schema " +
                                                  std::to_string(found) + "); install that release again");
    if (found != 0 && found < firstVersion)
        return fail(Error::Code::Unsupported, "it was written before Paddock's first release (schema " +
                                                  std::to_string(found) + "); move it away to start afresh");
    TRY(database.runScript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"));
    for (auto version = found == 0 ? firstVersion : found + 1; version <= currentVersion; ++version)
        TRY(database.runScript(std::string("BEGIN IMMEDIATE;") + migrations.at(version - firstVersion) +
                               "PRAGMA user_version = " + std::to_string(version) + "; COMMIT"));
    return found;
}

} // namespace paddock::database
