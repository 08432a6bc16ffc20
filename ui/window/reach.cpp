#include "ui/window/reach.h"

#include "ui/kit/wording.h"

namespace paddock::ui {
namespace {

QStringList shownList(const std::vector<std::string>& texts)
{
    QStringList list;
    for (const auto& text : texts)
        list << shown(text);
    return list;
}

} // namespace

Reach Reach::of(const api::Sandbox& sandbox, const std::vector<api::Grant>& grants)
{
    const api::Reach& reach = sandbox.reach;
    auto hosts = shownList(reach.hosts);
    auto folders = shownList(reach.mounts) + shownList(reach.volumes);
    for (const auto& sibling : sandbox.with)
        folders << shown(sibling.folder);
    for (const auto& grant : grants) {
        if (grant.verdict == api::Verdict::Allow && grant.kind == api::RequestKind::Host)
            hosts << shown(grant.target);
        if (grant.verdict == api::Verdict::Allow && grant.kind == api::RequestKind::Path)
            folders << shown(grant.target);
    }
    QStringList keys;
    for (const auto& secret : sandbox.secrets) {
        hosts << shownList(secret.hosts);
        keys << (secret.plain ? tr("%1, which it can read") : tr("%1, as a placeholder"))
                    .arg(shown(secret.env));
    }
    hosts.removeDuplicates();
    folders.removeDuplicates();
    const auto devices = shownList(reach.devices);
    const auto others = reach.otherHosts;

    QStringList things{tr("a copy of %1")};
    if (reach.workspace == api::WorkspaceMode::ReadOnly)
        things = {tr("a read-only view of %1")};
    else if (reach.workspace == api::WorkspaceMode::Empty)
        things = {tr("an empty folder in place of %1")};
    if (!folders.isEmpty())
        things << counted(folders.size(), tr("1 other folder"), tr("%1 other folders"));
    if (!devices.isEmpty())
        things << counted(devices.size(), tr("1 device"), tr("%1 devices"));
    if (others == api::NetworkDefault::Log)
        things << tr("any public host");
    else if (!hosts.isEmpty())
        things << counted(hosts.size(), tr("1 host"), tr("%1 hosts"));
    else if (others == api::NetworkDefault::Deny)
        things << tr("no host");
    if (!keys.isEmpty())
        things << counted(keys.size(), tr("1 key"), tr("%1 keys"));

    const auto last = things.takeLast();
    auto summary = tr("Can reach") + ' ' + (things.isEmpty() ? last : things.join(", ") + tr(" and ") + last);
    if (others == api::NetworkDefault::Ask)
        summary += hosts.isEmpty() ? tr("; asks before any host") : tr("; asks for more");
    summary += ". ";
    if (reach.containers)
        summary += tr("It may run containers.") + ' ';
    if (sandbox.dryRun)
        summary += tr("Dry run: writes to hosts with HTTP rules are not sent.") + ' ';
    summary += sandbox.exports > 0 ? tr("Your project has only what you exported.")
                                   : tr("Your project is unchanged.");

    auto details = hosts + keys + folders + devices;
    if (reach.nestedNamespaces)
        details << tr("It may make sandboxes of its own.");
    return {summary, details.join('\n')};
}

} // namespace paddock::ui
