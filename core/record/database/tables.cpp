#include "core/record/database/tables.h"

namespace paddock::database {
namespace {

constexpr std::size_t pageBytes = 1 << 20;

Result<> eraseWhere(Database& database, const std::string& condition, const Value& value)
{
    for (const std::string table :
         {"events", "attachments", "event_index", "chains", "decisions", "grants", "screens", "positions"})
        TRY(database.run("DELETE FROM " + table + " WHERE sandbox IN (SELECT id FROM sandboxes WHERE " +
                             condition + ")",
                         {value}));
    return database.run("DELETE FROM sandboxes WHERE " + condition, {value});
}

} // namespace

Result<std::vector<std::string>> readProjects(Database& database)
{
    std::vector<std::string> paths;
    TRY(database.run("SELECT path FROM projects ORDER BY rowid", {},
                     [&](const Row& row) { paths.push_back(row.text(0)); }));
    return paths;
}

Change addProject(std::string path)
{
    return [path = std::move(path)](Database& database) {
        return database.run("INSERT OR IGNORE INTO projects VALUES (?)", {path});
    };
}

Change removeProject(std::string path)
{
    return [path = std::move(path)](Database& database) {
        return database.run("DELETE FROM projects WHERE path = ?", {path});
    };
}

Result<std::optional<std::string>> readTrusted(Database& database, const std::string& project)
{
    std::optional<std::string> content;
    TRY(database.run("SELECT content FROM trusted WHERE project = ?", {project},
                     [&](const Row& row) { content = row.text(0); }));
    return content;
}

Change saveTrusted(std::string project, std::string content)
{
    return [project = std::move(project), content = std::move(content)](Database& database) {
        return database.run("INSERT OR REPLACE INTO trusted VALUES (?, ?)", {project, content});
    };
}

Result<std::map<std::string, std::vector<std::string>>> readPassedVariables(Database& database,
                                                                            const std::string& project)
{
    std::map<std::string, std::vector<std::string>> names;
    TRY(database.run("SELECT file, name FROM passed_variables WHERE project = ? ORDER BY name", {project},
                     [&](const Row& row) { names[row.text(0)].push_back(row.text(1)); }));
    return names;
}

Change savePassedVariables(std::string project, std::string file, std::vector<std::string> names)
{
    return [project = std::move(project), file = std::move(file),
            names = std::move(names)](Database& database) -> Result<> {
        TRY(database.run("DELETE FROM passed_variables WHERE project = ? AND file = ?", {project, file}));
        for (const auto& name : names)
            TRY(database.run("INSERT OR IGNORE INTO passed_variables VALUES (?, ?, ?)",
                             {project, file, name}));
        return {};
    };
}

Result<std::vector<SandboxRow>> readSandboxes(Database& database)
{
    std::vector<SandboxRow> rows;
    TRY(database.run(
        "SELECT id, name, project, created, details FROM sandboxes WHERE removed IS NULL ORDER BY created",
        {}, [&](const Row& row) {
            rows.push_back({row.text(0), row.text(1), row.text(2), row.number(3), row.text(4)});
        }));
    return rows;
}

Result<std::optional<std::string>> findRemoved(Database& database, const std::string& name)
{
    std::optional<std::string> id;
    TRY(database.run("SELECT id FROM sandboxes WHERE name = ? AND removed IS NOT NULL ORDER BY removed DESC, "
                     "created DESC LIMIT 1",
                     {name}, [&](const Row& row) { id = row.text(0); }));
    return id;
}

Result<std::optional<SandboxRow>> readRemoved(Database& database, const std::string& id)
{
    std::optional<SandboxRow> found;
    TRY(database.run(
        "SELECT name, project, created, details FROM sandboxes WHERE id = ? AND removed IS NOT NULL", {id},
        [&](const Row& row) { found = {id, row.text(0), row.text(1), row.number(2), row.text(3)}; }));
    return found;
}

Change saveSandbox(SandboxRow row)
{
    return [row = std::move(row)](Database& database) {
        return database.run(
            "INSERT INTO sandboxes (id, name, project, created, details) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET name = excluded.name, details = excluded.details",
            {row.id, row.name, row.project, row.created, row.details});
    };
}

Result<std::map<std::string, std::int64_t>> readUsedNames(Database& database)
{
    std::map<std::string, std::int64_t> used;
    TRY(database.run("SELECT stem, number FROM used_names", {},
                     [&](const Row& row) { used[row.text(0)] = row.number(1); }));
    return used;
}

Change saveUsedName(std::string stem, std::int64_t number)
{
    return [stem = std::move(stem), number](Database& database) {
        return database.run("INSERT OR REPLACE INTO used_names VALUES (?, ?)", {stem, number});
    };
}

Change markRemoved(SandboxRow row, std::int64_t time)
{
    return [row = std::move(row), time](Database& database) -> Result<> {
        TRY(database.run("DELETE FROM grants WHERE sandbox = ?", {row.id}));
        return database.run("UPDATE sandboxes SET removed = ?, details = ? WHERE id = ?",
                            {time, row.details, row.id});
    };
}

Change markRecovered(SandboxRow row)
{
    return [row = std::move(row)](Database& database) {
        return database.run("UPDATE sandboxes SET removed = NULL, name = ?, details = ? WHERE id = ?",
                            {row.name, row.details, row.id});
    };
}

Change eraseSandbox(std::string sandbox)
{
    return [sandbox = std::move(sandbox)](Database& database) {
        return eraseWhere(database, "id = ?", sandbox);
    };
}

Result<std::optional<std::uint64_t>> readPosition(Database& database, const std::string& sandbox,
                                                  const std::string& stream)
{
    std::optional<std::uint64_t> position;
    TRY(database.run("SELECT position FROM positions WHERE sandbox = ? AND stream = ?", {sandbox, stream},
                     [&](const Row& row) { position = row.number(0); }));
    return position;
}

Result<bool> hasEventOfRequest(Database& database, const std::string& sandbox, const std::string& kind,
                               const std::string& request)
{
    bool found = false;
    // From the end, where a request that still waits is.
    TRY(database.run(
        "SELECT 1 FROM events WHERE sandbox = ? AND kind = ? AND instr(body, ?) ORDER BY seq DESC LIMIT 1",
        {sandbox, kind, R"("request":")" + request + '"'}, [&](const Row&) { found = true; }));
    return found;
}

Change forgetPositions(std::string sandbox)
{
    return [sandbox = std::move(sandbox)](Database& database) {
        return database.run("DELETE FROM positions WHERE sandbox = ?", {sandbox});
    };
}

Change eraseRemovedBefore(std::int64_t time)
{
    return [time](Database& database) {
        return eraseWhere(database,
                          "removed < ? AND "
                          "ifnull(iif(json_valid(details), json_extract(details, '$.set_aside'), 0), 0) = 0",
                          time);
    };
}

Result<EventPage> readEvents(Database& database, const std::string& sandbox, std::int64_t after,
                             std::int64_t limit)
{
    EventPage page{.end = after};
    std::size_t bytes = 0;
    TRY(database.run("SELECT seq, body FROM events WHERE sandbox = ? AND seq > ? ORDER BY seq LIMIT ?",
                     {sandbox, after, limit}, [&](const Row& row) {
                         if (bytes > pageBytes)
                             return;
                         page.end = row.number(0);
                         bytes += page.events.emplace_back(row.text(1)).size();
                     }));
    return page;
}

Result<std::int64_t> lastEvent(Database& database, const std::string& sandbox)
{
    std::int64_t seq = 0;
    TRY(database.run("SELECT seq FROM chains WHERE sandbox = ?", {sandbox},
                     [&](const Row& row) { seq = row.number(0); }));
    return seq;
}

Result<std::optional<ScreenRow>> readScreen(Database& database, const std::string& sandbox)
{
    std::optional<ScreenRow> screen;
    TRY(database.run(
        "SELECT rows, cols, repaint FROM screens WHERE sandbox = ?", {sandbox}, [&](const Row& row) {
            screen = {static_cast<int>(row.number(0)), static_cast<int>(row.number(1)), row.text(2)};
        }));
    return screen;
}

Change saveScreen(std::string sandbox, std::optional<ScreenRow> screen)
{
    return [sandbox = std::move(sandbox), screen = std::move(screen)](Database& database) {
        if (!screen)
            return database.run("DELETE FROM screens WHERE sandbox = ?", {sandbox});
        return database.run(
            "INSERT OR REPLACE INTO screens SELECT id, ?, ?, ? FROM sandboxes WHERE id = ? AND removed IS "
            "NULL",
            {std::int64_t{screen->rows}, std::int64_t{screen->cols}, screen->repaint, sandbox});
    };
}

Result<std::vector<DecisionRow>> readGrants(Database& database)
{
    std::vector<DecisionRow> rows;
    TRY(database.run("SELECT id, sandbox, project, kind, target, private, verdict, scope, expires, data, "
                     "choice, note FROM grants ORDER BY rowid",
                     {}, [&](const Row& row) {
                         rows.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.text(4),
                                         row.number(5) != 0, row.text(6) == "allow", row.text(7),
                                         row.number(8), row.text(9), row.text(10), row.text(11)});
                     }));
    return rows;
}

Change saveDecision(DecisionRow row, std::int64_t time, bool asGrant)
{
    return [row = std::move(row), time, asGrant](Database& database) -> Result<> {
        const std::string_view verdict = row.allow ? "allow" : "deny";
        const std::int64_t isPrivate = row.isPrivate ? 1 : 0;
        TRY(database.run("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                         {row.sandbox, time, row.id, row.kind, row.target, isPrivate, verdict, row.scope}));
        if (!asGrant)
            return {};
        return database.run("INSERT OR REPLACE INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                            {row.id, row.scope == "project" ? Value(nullptr) : Value(row.sandbox),
                             row.project, row.kind, row.target, isPrivate, verdict, row.scope,
                             row.expires ? Value(row.expires) : Value(nullptr), row.data, row.choice,
                             row.note});
    };
}

Change removeGrant(std::string id)
{
    return [id = std::move(id)](Database& database) {
        return database.run("DELETE FROM grants WHERE id = ?", {id});
    };
}

} // namespace paddock::database
