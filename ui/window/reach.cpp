#include "ui/window/reach.h"

#include "ui/kit/wording.h"

#include <QJsonArray>

namespace paddock::ui {
namespace {

QStringList shownList(const QJsonValue& array)
{
    QStringList list;
    for (const auto value : array.toArray())
        list << shown(value);
    return list;
}

} // namespace

Reach Reach::of(const QJsonObject& sandbox, const QList<QJsonObject>& grants)
{
    const auto reach = sandbox["reach"];
    auto hosts = reach.isObject() ? shownList(reach["hosts"])
                                  : shownList(sandbox["allow"]) + shownList(sandbox["allow_private"]);
    for (const auto& grant : grants)
        if (grant["verdict"] == "allow" && grant["kind"] == "host")
            hosts << shown(grant["target"]);
    QStringList keys;
    for (const auto secret : sandbox["secrets"].toArray()) {
        hosts << shownList(secret[u"hosts"]);
        keys << (secret[u"plain"].toBool() ? tr("%1, which it can read") : tr("%1, as a placeholder"))
                    .arg(shown(secret[u"env"]));
    }
    hosts.removeDuplicates();
    const auto folders = shownList(reach["mounts"]) + shownList(reach["volumes"]);
    const auto devices = shownList(reach["devices"]);
    const auto others = reach["other_hosts"].toString(sandbox["ask"].toBool() ? "ask" : "deny");

    QStringList things{tr("a copy of %1")};
    if (reach["workspace"] == "read-only")
        things = {tr("a read-only view of %1")};
    else if (reach["workspace"] == "empty")
        things = {tr("an empty folder in place of %1")};
    if (!folders.isEmpty())
        things << counted(folders.size(), tr("1 other folder"), tr("%1 other folders"));
    if (!devices.isEmpty())
        things << counted(devices.size(), tr("1 device"), tr("%1 devices"));
    if (others == "log")
        things << tr("any public host");
    else if (!hosts.isEmpty())
        things << counted(hosts.size(), tr("1 host"), tr("%1 hosts"));
    else if (others == "deny")
        things << tr("no host");
    if (!keys.isEmpty())
        things << counted(keys.size(), tr("1 key"), tr("%1 keys"));

    const auto last = things.takeLast();
    auto summary = tr("Can reach") + ' ' + (things.isEmpty() ? last : things.join(", ") + tr(" and ") + last);
    if (others == "ask")
        summary += hosts.isEmpty() ? tr("; asks before any host") : tr("; asks for more");
    summary += ". ";
    if (sandbox["dry_run"].toBool())
        summary += tr("Dry run: writes to hosts with HTTP rules are not sent.") + ' ';
    summary += sandbox["exports"].toInt() > 0 ? tr("Your project has only what you exported.")
                                              : tr("Your project is unchanged.");

    auto details = hosts + keys + folders + devices;
    if (reach["nested_namespaces"].toBool())
        details << tr("It may make sandboxes of its own.");
    return {summary, details.join('\n')};
}

} // namespace paddock::ui
