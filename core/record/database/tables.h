#pragma once

#include "core/record/database/writer.h"

#include <optional>

/// What is in the database, as plain values: functions that read, and changes for the Writer.
namespace paddock::database {

Result<std::vector<std::string>> readProjects(Database& database);
Change addProject(std::string path);
Change removeProject(std::string path);

/// The content of the project's paddock.toml that the user trusted last.
Result<std::optional<std::string>> readTrusted(Database& database, const std::string& project);
Change saveTrusted(std::string project, std::string content);

/// The names of the variables that the user passes from each of the project's hidden files.
Result<std::map<std::string, std::vector<std::string>>> readPassedVariables(Database& database,
                                                                            const std::string& project);
Change savePassedVariables(std::string project, std::string file, std::vector<std::string> names);

struct SandboxRow {
    std::string id;
    std::string name;
    std::string project;
    std::int64_t created = 0;
    std::string details; ///< JSON.
};
/// Those that have not been removed, oldest first.
Result<std::vector<SandboxRow>> readSandboxes(Database& database);
/// The id of the newest removed sandbox of that name.
Result<std::optional<std::string>> findRemoved(Database& database, const std::string& name);
/// Empty unless that sandbox has been removed.
Result<std::optional<SandboxRow>> readRemoved(Database& database, const std::string& id);
Change saveSandbox(SandboxRow row);
/// The last number that a chosen name had, by the rest of that name.
Result<std::map<std::string, std::int64_t>> readUsedNames(Database& database);
Change saveUsedName(std::string stem, std::int64_t number);
/// Saves the row as one that is not listed. Its events, decisions and last screen stay.
Change markRemoved(SandboxRow row, std::int64_t time);
/// Lists it again, perhaps under another name.
Change markRecovered(SandboxRow row);
/// Keeps nothing.
Change eraseSandbox(std::string sandbox);
/// The last Source::position that was written for a stream, if any.
Result<std::optional<std::uint64_t>> readPosition(Database& database, const std::string& sandbox,
                                                  const std::string& stream);
Change forgetPositions(std::string sandbox);
/// Spares those whose details say that they are set aside.
Change eraseRemovedBefore(std::int64_t time);

struct EventPage {
    std::vector<std::string> events; ///< JSON objects.
    std::int64_t end = 0;            ///< The cursor for the next page.
};
/// At most `limit` events after the cursor, and fewer if they are large.
Result<EventPage> readEvents(Database& database, const std::string& sandbox, std::int64_t after,
                             std::int64_t limit);
Result<std::int64_t> lastEvent(Database& database, const std::string& sandbox);
/// Whether the record has an event of that kind for this request.
Result<bool> hasEventOfRequest(Database& database, const std::string& sandbox, const std::string& kind,
                               const std::string& request);

struct ScreenRow {
    int rows = 0;
    int cols = 0;
    std::string repaint;
};
Result<std::optional<ScreenRow>> readScreen(Database& database, const std::string& sandbox);
/// Without a screen, forgets the last one.
Change saveScreen(std::string sandbox, std::optional<ScreenRow> screen);

/// An answer to a request. One whose scope outlasts the request is also a grant.
struct DecisionRow {
    std::string id; ///< The request's.
    std::string sandbox;
    std::string project;
    std::string kind;
    std::string target;
    bool isPrivate = false;
    bool allow = false;
    std::string scope;
    std::int64_t expires = 0; ///< 0 for never.
    std::string data;
    std::string choice;
    std::string note;
};
Result<std::vector<DecisionRow>> readGrants(Database& database);
Change saveDecision(DecisionRow row, std::int64_t time, bool asGrant);
Change removeGrant(std::string id);

} // namespace paddock::database
