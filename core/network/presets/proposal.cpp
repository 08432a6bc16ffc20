#include "core/network/presets/proposal.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/host.h"

#include <algorithm>
#include <map>

namespace paddock::presets {
namespace {

constexpr std::size_t mostProposed = 500;
constexpr std::size_t mostProcessesNamed = 4;

constexpr const char* allowedWithoutPolicy = R"(
    SELECT host, port, private, process, count(*) FROM (
        SELECT json_extract(body, '$.host') AS host, json_extract(body, '$.port') AS port,
               json_extract(body, '$.private') AS private, json_extract(body, '$.process') AS process,
               json_extract(body, '$.verdict') AS verdict, json_extract(body, '$.rule') AS rule
        FROM events WHERE sandbox = ? AND kind = 'connect')
    WHERE verdict = 'allow' AND host != 'localhost'
          AND (rule = 'default: log' OR rule LIKE 'you%' OR rule LIKE '% (you%' OR rule LIKE '% (--allow%')
    GROUP BY host, port, private, process)";

std::string listOf(const std::vector<Proposal::Host>& hosts, std::string_view key, bool isPrivate)
{
    std::string lines;
    for (const auto& host : hosts) {
        if (host.isPrivate != isPrivate)
            continue;
        const auto by = text::join({host.processes.begin(), host.processes.end()}, ", ");
        lines += "    \"" + host.rule + "\",  # " + text::count(host.connections, "connection") +
                 (by.empty() ? "" : " by " + text::visible(by)) + '\n';
    }
    return lines.empty() ? "" : std::string(key) + " = [\n" + lines + "]\n";
}

} // namespace

std::string Proposal::toml() const
{
    return "[network]\ndefault = \"ask\"\n" + listOf(hosts, "allow", false) +
           listOf(hosts, "allow_private", true);
}

Result<Proposal> proposePolicy(database::Database& database, const std::string& sandbox)
{
    std::map<std::string, Proposal::Host> byRule;
    TRY(database.run(allowedWithoutPolicy, {sandbox}, [&](const database::Row& row) {
        const auto name = policy::Host::parse(row.text(0));
        if (!name)
            return;
        const auto port = static_cast<std::uint16_t>(row.number(1));
        const std::string rule = port == 80 || port == 443 ? name->text() : name->withPort(port);
        Proposal::Host& host = byRule[rule];
        host.rule = rule;
        host.isPrivate = host.isPrivate || row.number(2) != 0;
        host.connections += row.number(4);
        if (!row.text(3).empty() && host.processes.size() < mostProcessesNamed)
            host.processes.insert(text::fromWire(row.text(3)));
    }));
    Proposal proposal{.truncated = byRule.size() > mostProposed};
    for (auto& [rule, host] : byRule)
        proposal.hosts.push_back(std::move(host));
    std::ranges::stable_sort(proposal.hosts, std::greater{}, &Proposal::Host::connections);
    proposal.hosts.resize(std::min(proposal.hosts.size(), mostProposed));
    return proposal;
}

} // namespace paddock::presets
