#include "core/record/database/database.h"

#include "core/base/sys/files.h"

#include <sqlite3.h>

namespace paddock::database {

std::int64_t Row::number(int column) const
{
    return sqlite3_column_int64(m_statement, column);
}

std::string Row::text(int column) const
{
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(m_statement, column));
    return bytes ? std::string(bytes, sqlite3_column_bytes(m_statement, column)) : std::string();
}

void Database::Close::operator()(sqlite3* connection) const
{
    sqlite3_close_v2(connection);
}

void Database::Close::operator()(sqlite3_stmt* statement) const
{
    sqlite3_finalize(statement);
}

Result<Database> Database::open(const std::string& path)
{
    Database database;
    sqlite3* connection = nullptr;
    const int status = sqlite3_open_v2(
        path.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    database.m_connection.reset(connection);
    if (status != SQLITE_OK)
        return fail(database.lastError());
    sqlite3_busy_timeout(connection, 5000);
    return database;
}

Error Database::lastError() const
{
    const int code = sqlite3_errcode(m_connection.get());
    if (code == SQLITE_FULL)
        return {Error::Code::System,
                "the disk is full; free some space, as with `paddock gc` or `paddock rm`", ENOSPC};
    if (code != SQLITE_CORRUPT && code != SQLITE_NOTADB)
        return {Error::Code::System, sqlite3_errmsg(m_connection.get())};
    if (const char* path = sqlite3_db_filename(m_connection.get(), "main"); path && *path != '\0')
        ignore(sys::writeFileAt(AT_FDCWD, std::string(path) + damageMark, ""));
    return {Error::Code::System,
            "the database is damaged; run `paddock daemon stop`, and the next command repairs it", damaged};
}

Result<> Database::run(const std::string& sql, std::initializer_list<Value> values,
                       const std::function<void(const Row&)>& onRow)
{
    auto& kept = m_statements[sql];
    sqlite3_stmt* statement = kept.get();
    if (!statement) {
        if (sqlite3_prepare_v3(m_connection.get(), sql.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement,
                               nullptr) != SQLITE_OK)
            return fail(lastError());
        kept.reset(statement);
    }
    int index = 0;
    for (const Value& value : values) {
        ++index;
        if (const auto* number = std::get_if<std::int64_t>(&value))
            sqlite3_bind_int64(statement, index, *number);
        else if (const auto* text = std::get_if<std::string_view>(&value))
            sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(), nullptr,
                                SQLITE_UTF8);
    }
    int status = SQLITE_ROW;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
        if (onRow)
            onRow(Row(statement));
    Result<> result = status == SQLITE_DONE ? Result<>{} : fail(lastError());
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return result;
}

Result<> Database::runScript(const std::string& sql)
{
    if (sqlite3_exec(m_connection.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
        return fail(lastError());
    return {};
}

Result<> Database::checkLasting() const
{
    if (sqlite3_db_readonly(m_connection.get(), "main") == 1)
        return fail(Error::Code::State, "it is read-only; make it writable, as with `chmod u+w`");
    int moved = 0;
    sqlite3_file_control(m_connection.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved != 0)
        return fail(
            Error::Code::State,
            "it has been deleted or moved; run `paddock daemon stop`, and the next command makes a new one");
    return {};
}

} // namespace paddock::database
