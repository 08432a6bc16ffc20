#include "core/features/ask/sandbox_info.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/supervisor/approvals/hosts.h"
#include "core/supervisor/sandboxes/run.h"

#include <algorithm>

namespace paddock::ask {
namespace {

std::string listOf(const std::vector<policy::HostRule>& rules)
{
    std::vector<std::string> names;
    for (const auto& rule : rules)
        if (std::ranges::find(names, rule.text()) == names.end())
            names.push_back(rule.text());
    return names.empty() ? "none" : text::join(names, ", ");
}

std::string aboutFiles(const supervisor::StoredSandbox& record)
{
    if (record.reach.workspace == api::WorkspaceMode::Copy)
        return "The project " + record.spec.project +
               " is a private copy. Change it freely: the user reviews "
               "your changes before any reach the real one." +
               (record.spec.with.empty() ? ""
                                         : " The same goes for " + text::join(record.spec.with, ", ") + '.');
    return "The project " + record.spec.project + " is " + nameOf(record.reach.workspace) + '.';
}

std::string aboutOtherHosts(policy::NetworkDefault byDefault)
{
    if (byDefault == policy::NetworkDefault::Ask)
        return "A connection to any other host waits while the user is asked.";
    return byDefault == policy::NetworkDefault::Log ? "Any other public host is allowed, and recorded."
                                                    : "A connection to any other host is denied.";
}

std::string asLines(const supervisor::Sandbox& sandbox, const std::vector<std::string>& lines)
{
    std::string all;
    for (const auto& line : lines)
        all += text::visible(sandbox.recorder()->mask(line)) + '\n';
    return all;
}

} // namespace

std::string whatIsAllowed(const supervisor::Approvals& approvals, const supervisor::Sandbox& sandbox)
{
    const auto& record = sandbox.stored();
    const auto rules = rulesFor(approvals, sandbox);
    std::vector<std::string> lines{"You are in the Paddock sandbox " + sandbox.name() + '.',
                                   aboutFiles(record)};
    if (!record.reach.mounts.empty())
        lines.push_back("Folders: " + text::join(record.reach.mounts, ", "));
    lines.push_back("Allowed hosts: " + listOf(rules.allow));
    if (!rules.allowPrivate.empty())
        lines.push_back("Allowed private hosts: " + listOf(rules.allowPrivate));
    if (!rules.deny.empty())
        lines.push_back("Denied hosts: " + listOf(rules.deny));
    lines.push_back(aboutOtherHosts(rules.byDefault));

    std::vector<std::string> askable;
    std::map<std::string, const supervisor::RequestKind*> kinds;
    for (const auto& [name, kind] : approvals.kinds())
        kinds[nameOf(name)] = &kind;
    for (const auto& [name, kind] : kinds) {
        if (kind->abilities)
            std::ranges::move(kind->abilities(sandbox), std::back_inserter(lines));
        if (kind->describe)
            askable.push_back(name);
    }
    for (const auto& grant : approvals.grantsFor(sandbox))
        lines.push_back(std::string(grant.allow ? "The user allowed " : "The user denied ") +
                        nameOf(grant.kind) + ' ' + grant.target + " (" + nameOf(grant.scope) + ')' +
                        (grant.note.empty() ? "" : ", with the note: " + grant.note));
    lines.push_back(record.spec.ask ? "You can ask the user for more: " + text::join(askable, ", ") + '.'
                                    : "Nobody answers requests here, so each is denied at once.");
    return asLines(sandbox, lines);
}

std::string whatWasDenied(const supervisor::Approvals& approvals, const supervisor::Sandbox& sandbox,
                          std::vector<std::string> lines)
{
    if (lines.empty())
        lines.emplace_back("Nothing has been denied.");
    for (const auto& request : approvals.requests())
        if (request.sandbox == sandbox.id())
            lines.push_back(std::string("The user has yet to answer: ") + nameOf(request.kind) + ' ' +
                            request.target);
    return asLines(sandbox, lines);
}

} // namespace paddock::ask
