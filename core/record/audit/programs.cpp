#include "core/record/audit/programs.h"

#include <cstdlib>

namespace paddock::audit {
namespace {

/// Inside a string the quotes would be escaped, so no argument can look like this.
constexpr std::string_view pidKey = R"("pid":)";

int pidInEvent(const std::string& body)
{
    const auto at = body.find(pidKey);
    return at == std::string::npos ? 0 : std::atoi(body.c_str() + at + pidKey.size());
}

} // namespace

Result<std::map<int, std::string>> programsOf(database::Database& database, const std::string& sandbox,
                                              std::set<int> pids)
{
    std::map<int, std::string> programs;
    TRY(database.run("SELECT kind, body FROM events WHERE sandbox = ? AND kind IN ('exec', 'exit', 'start') "
                     "ORDER BY seq DESC",
                     {sandbox}, [&](const database::Row& row) {
                         if (pids.empty())
                             return;
                         const std::string kind = row.text(0);
                         const std::string body = row.text(1);
                         if (kind == "start")
                             pids.clear();
                         else if (pids.erase(pidInEvent(body)) > 0 && kind == "exec")
                             programs.emplace(pidInEvent(body), body);
                     }));
    return programs;
}

Result<bool> hasEndedSince(database::Database& database, const std::string& sandbox, int pid,
                           std::int64_t seq)
{
    bool ended = false;
    TRY(database.run(
        "SELECT kind, body FROM events WHERE sandbox = ? AND seq > ? AND (kind IN ('start', 'stop') "
        "OR kind = 'exit' AND instr(body, ?))",
        {sandbox, seq, std::string(pidKey) + std::to_string(pid)}, [&](const database::Row& row) {
            ended = ended || row.text(0) != "exit" || pidInEvent(row.text(1)) == pid;
        }));
    return ended;
}

} // namespace paddock::audit
