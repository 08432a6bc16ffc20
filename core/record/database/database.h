#pragma once

#include "core/base/sys/result.h"

#include <cerrno>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace paddock::database {

/// Strings are stored as they are, valid UTF-8 or not.
using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view>;

class Row {
public:
    explicit Row(sqlite3_stmt* statement) : m_statement(statement) {}
    /// NULL reads as 0 and as "".
    std::int64_t number(int column) const;
    std::string text(int column) const;

private:
    sqlite3_stmt* m_statement;
};

/// One SQLite connection, for one thread at a time. Values reach SQL only as bound parameters.
class Database {
public:
    /// The errnum of an error that means a damaged file. It leaves a file named as the database with
    /// `damageMark` added, so that the next daemon repairs it.
    static constexpr int damaged = EUCLEAN;
    static constexpr const char* damageMark = "-needs-repair";

    static Result<Database> open(const std::string& path);

    /// Runs one statement, which is prepared once and kept.
    Result<> run(const std::string& sql, std::initializer_list<Value> values = {},
                 const std::function<void(const Row&)>& onRow = {});
    /// Runs any number of statements, and keeps none.
    Result<> runScript(const std::string& sql);
    /// Fails if what is written would not last: the file is read-only, or no longer at its path.
    Result<> checkLasting() const;

private:
    struct Close {
        void operator()(sqlite3* connection) const;
        void operator()(sqlite3_stmt* statement) const;
    };
    Error lastError() const;

    std::unique_ptr<sqlite3, Close> m_connection;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>> m_statements;
};

} // namespace paddock::database
