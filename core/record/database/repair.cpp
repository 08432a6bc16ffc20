#include "core/record/database/repair.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/record/database/schema.h"

#include <cstdio>
#include <filesystem>
#include <unistd.h>

namespace paddock::database {
namespace {

constexpr off_t pageSize = 4096;
constexpr off_t largestCheckedWhole = 16 << 20;
constexpr std::int64_t lastRowId = std::int64_t{1} << 40;

Result<std::vector<std::string>> firstColumn(Database& database, const std::string& sql)
{
    std::vector<std::string> values;
    TRY(database.run(sql, {}, [&](const Row& row) { values.push_back(row.text(0)); }));
    return values;
}

Result<std::vector<std::string>> tablesOf(Database& database)
{
    return firstColumn(database, "SELECT name FROM main.sqlite_schema WHERE type = 'table'");
}

/// Goes through the rows in ranges that shrink near damage, and leaps ever further to get past it.
Result<> salvageTable(Database& database, const std::string& table)
{
    // The damaged file may be of an earlier schema.
    const auto columns = firstColumn(database, "SELECT name FROM pragma_table_info('" + table +
                                                   "', 'main') WHERE name IN (SELECT name FROM "
                                                   "pragma_table_info('" +
                                                   table + "', 'damaged'))");
    if (!columns || columns->empty())
        return {};
    const std::string list = text::join(*columns, ", ");
    const std::string copy = "INSERT OR IGNORE INTO main." + table + " (" + list + ") SELECT " + list +
                             " FROM damaged." + table + " WHERE rowid >= ?1 AND rowid < ?1 + ?2 LIMIT ?2";
    std::int64_t range = 1024;
    for (std::int64_t next = 1, leap = 1; next < lastRowId;) {
        const auto copied = database.run(copy, {next, range});
        if (copied) {
            next += range;
            range *= 2;
            leap = 1;
        } else if (copied.error().errnum() != Database::damaged) {
            return copied;
        } else if (range > 1) {
            range /= 2;
        } else {
            next += 1 + leap / 16;
            leap += 1 + leap / 16;
        }
    }
    return {};
}

/// Fills `fresh` from `copy`, which it changes.
Result<> salvage(const std::string& copy, const std::string& fresh)
{
    // Every Paddock's database begins alike, and a size of 0 pages makes SQLite go by the file's own.
    std::string header("SQLite format 3\0\x10\0\2\2\0\x40\x20\x20", 24);
    header.resize(100);
    header[47] = 4; // The format of the schema.
    header[59] = 1; // UTF-8.
    {
        const auto file = TRY(sys::openAt(AT_FDCWD, copy, O_WRONLY));
        // The rows of a page that was cut short would read as if they ended in zeros.
        const off_t wholePages = TRY(sys::statAt(file.get())).st_size / pageSize * pageSize;
        TRY(check(::ftruncate(file.get(), wholePages), "cutting", copy));
        TRY(sys::writeAll(file.get(), header));
    }

    auto database = TRY(Database::open(fresh));
    TRY(migrate(database));
    const auto tables = TRY(tablesOf(database));
    // With a writable schema, SQLite reads a file that is shorter than its log says.
    TRY(database.runScript("PRAGMA synchronous = OFF; PRAGMA writable_schema = ON"));
    TRY(database.run("ATTACH ? AS damaged", {copy}));
    for (const auto& table : tables)
        TRY(salvageTable(database, table));
    return database.runScript("PRAGMA synchronous = FULL; PRAGMA main.wal_checkpoint(TRUNCATE)");
}

} // namespace

Result<> checkForDamage(const std::string& path)
{
    const auto sizeOf = [](const std::string& file) {
        const auto status = sys::statAt(AT_FDCWD, file);
        return status ? status->st_size : -1;
    };
    const auto found = [] { return fail(Error(Error::Code::State, "it is damaged", Database::damaged)); };
    const off_t size = sizeOf(path);
    if (size < 0)
        return {};
    // SQLite would take an empty file for a new one and delete its log, and would overlook a short last page.
    const bool isCut = sizeOf(path + "-wal") > 0 ? size < pageSize : size % pageSize != 0;
    if (isCut || sys::exists(path + Database::damageMark))
        return found();

    auto database = TRY(Database::open(path));
    const auto isSound = [&](const std::string& pragma) -> Result<> {
        return TRY(firstColumn(database, pragma)) == std::vector<std::string>{"ok"} ? Result<>() : found();
    };
    if (size <= largestCheckedWhole)
        return isSound("PRAGMA quick_check(1)");
    for (const auto& table : TRY(tablesOf(database)))
        if (table != "events" && table != "attachments" && table != "event_index")
            TRY(isSound("PRAGMA quick_check(\"" + table + "\")"));
    return {};
}

Result<std::string> repair(const std::string& path)
{
    const std::string scratch = path + ".repairing";
    std::string aside = path + ".damaged-" + sys::randomHex(3);
    TRY(sys::removeTree(scratch));
    TRY(sys::makeFolders(scratch));
    std::error_code unread;
    for (const std::string suffix : {"", "-wal"})
        std::filesystem::copy_file(path + suffix, scratch + "/copy" + suffix, unread);
    // With nothing to salvage, or no room to, the daemon starts all the same.
    const bool salvaged = salvage(scratch + "/copy", scratch + "/fresh").has_value();

    // Until the last rename, a crash only means that all this is done again.
    TRY(sys::writeFileAt(AT_FDCWD, path + Database::damageMark, ""));
    TRY(check(::link(path.c_str(), aside.c_str()), "keeping", path));
    ::rename((path + "-wal").c_str(), (aside + "-wal").c_str());
    ::unlink((path + "-shm").c_str());
    TRY(check(salvaged ? ::rename((scratch + "/fresh").c_str(), path.c_str()) : ::unlink(path.c_str()),
              "replacing", path));
    TRY(sys::removeTree(path + Database::damageMark));
    TRY(sys::removeTree(scratch));
    return aside;
}

} // namespace paddock::database
