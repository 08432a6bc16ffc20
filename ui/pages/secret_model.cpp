#include "ui/pages/secret_model.h"

#include "core/base/text/words.h"
#include "ui/kit/wording.h"

#include <QDateTime>
#include <algorithm>

namespace paddock::ui {
namespace {

using theme::Color;

QString hostsOf(const api::Secret& secret)
{
    QStringList hosts;
    for (const auto& host : secret.hosts)
        hosts << shown(host);
    return hosts.join(", ");
}

bool isAgentsKey(const api::Secret& secret)
{
    return secret.from.starts_with("keyring:" + api::agentKeyName({}));
}

QString localTime(api::Time time)
{
    return QLocale().toString(QDateTime::fromMSecsSinceEpoch(time.ms), QLocale::ShortFormat);
}

} // namespace

void SecretModel::setSecrets(const std::vector<api::Secret>& secrets)
{
    const auto isSame = [](const api::Secret& one, const api::Secret& other) {
        return one.env == other.env && one.from == other.from && one.project == other.project;
    };
    if (!std::ranges::equal(secrets, m_secrets, isSame)) {
        beginResetModel();
        m_secrets = secrets;
        endResetModel();
    } else if (!secrets.empty()) {
        m_secrets = secrets;
        emit dataChanged(index(0, 0), index(rowCount() - 1, SectionCount - 1));
    }
}

std::string SecretModel::keyringName(int row) const
{
    constexpr std::string_view prefix = "keyring:";
    const std::string& from = secretAt(row).from;
    return from.starts_with(prefix) ? from.substr(prefix.size()) : "";
}

QString SecretModel::reachOf(const api::Secret& secret)
{
    if (secret.env.empty() && isAgentsKey(secret))
        return tr("An agent that takes this key gets it as a secret, unless you have set that variable.");
    if (secret.env.empty())
        return tr("No policy uses it yet. To use it, write from = \"%1\" in a [[secrets]] table of "
                  "paddock.toml.")
            .arg(shown(secret.from));
    if (secret.origin.empty())
        return tr(
            "No running sandbox has it, and no policy names it. If it is an agent’s key, that agent gets "
            "it again at its next start.");
    if (secret.plain)
        return tr(
            "This is weaker: the sandbox can read the value, and send it to any host that it can reach.");
    return (secret.ask ? tr("If the agent asks and you agree, its value goes to %1, and nowhere else.")
                       : tr("Its value goes to %1, and nowhere else."))
        .arg(hostsOf(secret));
}

QString SecretModel::story(int row) const
{
    const auto& secret = secretAt(row);
    QStringList sentences{reachOf(secret)};
    if (!secret.origin.empty())
        sentences
            << (secret.project.empty()
                    ? tr("It is set for all projects, by %1.").arg(shown(secret.origin))
                    : tr("It is set for %1, by %2.").arg(shownPath(secret.project), shown(secret.origin)));
    for (const auto& holder : secret.sandboxes) {
        const auto name = shown(holder.name);
        if (!holder.ends)
            sentences << tr("%1 has it now.").arg(name);
        else
            sentences << (holder.expired ? tr("%1 had it until %2.") : tr("%1 has it until %2."))
                             .arg(name, localTime(holder.ends));
    }
    for (const auto& name : secret.afterRestart)
        sentences << tr("%1 gets it only when it starts again.").arg(shown(name));
    if (const auto& use = secret.lastUsed)
        sentences
            << (use->host.empty()
                    ? tr("It was last handed to %1, on %2.").arg(shown(use->sandbox), localTime(use->time))
                    : tr("%1 last used it at %2, on %3.")
                          .arg(shown(use->sandbox), shown(use->host), localTime(use->time)));
    return sentences.join(' ');
}

int SecretModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_secrets.size());
}

int SecretModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : SectionCount;
}

Cell SecretModel::destinationOf(const api::Secret& secret)
{
    if (secret.plain)
        return {.text = tr("weaker: readable inside"),
                .ink = Color::Bad,
                .symbol = Symbol::Warning,
                .symbolInk = Color::Bad};
    const auto hosts = hostsOf(secret);
    if (hosts.isEmpty() && secret.lastUsed && !secret.lastUsed->host.empty())
        return {.text = tr("last went to %1").arg(shown(secret.lastUsed->host)), .ink = Color::Muted};
    if (hosts.isEmpty() && isAgentsKey(secret))
        return {.text = tr("its agent’s provider"), .ink = Color::Muted};
    if (hosts.isEmpty())
        return {.text = tr("nowhere"), .ink = Color::Muted};
    return {secret.ask ? tr("%1, on request").arg(hosts) : hosts};
}

Cell SecretModel::expiryOf(const api::Secret& secret)
{
    if (!secret.sandboxes.empty() && std::ranges::all_of(secret.sandboxes, &api::Secret::Holder::expired))
        return {.text = tr("expired"), .symbol = Symbol::Cross, .symbolInk = Color::Bad};
    if (secret.expires.empty())
        return {.text = tr("never"), .ink = Color::Muted};
    return {shown(secret.expires)};
}

Cell SecretModel::lastUseOf(const api::Secret& secret)
{
    constexpr qint64 minute = 60'000;
    if (secret.sandboxes.empty() && !secret.afterRestart.empty())
        return {.text = tr("needs a restart"), .symbol = Symbol::Warning};
    const auto& use = secret.lastUsed;
    if (!use)
        return {.text = tr("never"), .ink = Color::Muted};
    const auto age = text::nowMs() - use->time.ms;
    if (age < minute)
        return {tr("just now, by %1").arg(shown(use->sandbox))};
    if (age < minute * 60 * 24)
        return {tr("%1 ago, by %2").arg(shownDuration(age), shown(use->sandbox))};
    return {tr("%1, by %2").arg(localTime(use->time), shown(use->sandbox))};
}

QVariant SecretModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto& secret = secretAt(index.row());
    switch (index.column()) {
    case Name:
        if (secret.env.empty() && isAgentsKey(secret))
            return Cell{shown(secret.from.substr(secret.from.find('/') + 1)), theme::Font::Mono}.data(role);
        if (secret.env.empty())
            return Cell{.text = tr("not in a policy"), .ink = Color::Muted}.data(role);
        return Cell{shown(secret.env), theme::Font::Mono}.data(role);
    case Source:
        return Cell{secret.inMemory ? tr("%1, in memory").arg(shown(secret.from)) : shown(secret.from),
                    theme::Font::Mono, Color::Muted}
            .data(role);
    case Destination:
        return destinationOf(secret).data(role);
    case Expiry:
        return expiryOf(secret).data(role);
    default:
        return lastUseOf(secret).data(role);
    }
}

QVariant SecretModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const QList<Column> columns{
        {tr("Secret")}, {tr("Comes from")}, {tr("May go to")}, {tr("Expires"), 10}, {tr("Last used")}};
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

} // namespace paddock::ui
