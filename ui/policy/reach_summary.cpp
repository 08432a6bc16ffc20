#include "ui/policy/reach_summary.h"

#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>

namespace paddock::ui {

ReachSummary::ReachSummary(QWidget* parent) : QWidget(parent), m_rows(new QVBoxLayout(this))
{
    m_rows->setContentsMargins({});
    m_rows->setSpacing(theme::space(1));
    say(tr("Reading the policy…"));
}

void ReachSummary::say(const QString& words)
{
    clearLayout(*m_rows);
    m_rows->addWidget(new Paragraph(words, theme::Font::Body, theme::Color::Muted));
}

void ReachSummary::beginGroup(const QString& title, Symbol symbol, theme::Color ink)
{
    m_heading = title;
    m_symbol = symbol;
    m_ink = ink;
}

void ReachSummary::addLine(const QString& pattern, const QString& code)
{
    if (!m_heading.isEmpty()) {
        m_rows->addSpacing(m_rows->count() == 0 ? 0 : theme::space(2));
        m_rows->addWidget(new Label(std::exchange(m_heading, {}), theme::Font::Caption, theme::Color::Muted));
    }
    auto* words = new Paragraph;
    words->compose(pattern, {{code, theme::Font::Mono}});
    auto* row = new QHBoxLayout;
    row->addWidget(new Mark(m_symbol, m_ink), 0, Qt::AlignTop);
    row->addWidget(words, 1);
    m_rows->addLayout(row);
}

void ReachSummary::addValues(const QString& pattern, std::initializer_list<const char*> keys)
{
    constexpr qsizetype mostNamed = 12;
    QStringList values;
    for (const char* key : keys)
        values << m_values.value(key);
    values.removeDuplicates();
    if (const auto more = values.size() - mostNamed; more > 0)
        addLine(tr("%1 and %2 more").arg(pattern, QString::number(more)),
                values.mid(0, mostNamed).join(", "));
    else if (!values.isEmpty())
        addLine(pattern, values.join(", "));
}

void ReachSummary::present(const api::PolicyPreview::Reply& preview)
{
    m_values.clear();
    for (const auto& row : preview.rows)
        m_values[wireOf(row.key)] << shown(row.value);
    clearLayout(*m_rows);
    addReached(preview.image);

    beginGroup(tr("It must ask you for"), Symbol::Ring, theme::Color::Muted);
    if (valueOf("network.default") == "ask")
        addLine(tr("Any other host"));
    addValues(tr("The commands %1"), {"commands.ask"});
    if (valueOf("commands.default") == "ask")
        addLine(tr("Any command that no rule allows"));
    addWithheld();

    for (const auto& [key, pattern] : {std::pair{"limits.memory", tr("%1 of memory")},
                                       {"limits.cpus", tr("%1 CPUs")},
                                       {"limits.processes", tr("%1 processes")},
                                       {"limits.disk", tr("%1 of disk")},
                                       {"limits.time", tr("%1 for a run")},
                                       {"limits.tokens", tr("%1 tokens")}})
        if (m_values.contains(key))
            m_values["limits"] << pattern.arg(valueOf(key));
    beginGroup(tr("It may use at most"), Symbol::Dash, theme::Color::Muted);
    if (m_values.contains("limits"))
        addLine(m_values["limits"].join(", "));
}

void ReachSummary::addReached(bool hasImage)
{
    beginGroup(tr("It can reach"), Symbol::Tick, theme::Color::Good);
    if (valueOf("files.workspace") == "copy")
        addLine(tr("A copy of the project. Yours stays as it is until you export"));
    else if (valueOf("files.workspace") == "read-only")
        addLine(tr("The project, read-only"));
    addLine(hasImage ? tr("The programs of the blueprint's image")
                     : tr("Your programs and tools, read-only"));
    if (valueOf("network.default") == "log")
        addLine(tr("Any public host, with each connection recorded"));
    addValues(tr("The hosts %1"), {"network.allow", "network.allow_private"});
    addValues(tr("The hosts of %1"), {"network.presets"});
    addValues(tr("What these HTTP rules let through: %1"), {"network.http"});
    addValues(tr("These ports of your localhost: %1"), {"network.host_ports"});
    addValues(tr("Your folders %1"), {"files.mounts"});
    addValues(tr("The volumes %1"), {"files.volumes"});
    addValues(tr("The devices %1"), {"files.devices"});
    addValues(tr("Files that match %1, even if they hold secrets"), {"files.reveal"});
    addValues(tr("The hosts of your keys, which it uses without seeing them: %1"), {"secrets"});
    addValues(tr("The values of %1"), {"secrets.plain", "env.pass", "env.from_file"});
    if (valueOf("system.containers") == "true")
        addLine(tr("More of the kernel, to run containers that reach no more than it does"));
    if (valueOf("system.nested_namespaces") == "true")
        addLine(tr("More of the kernel, to make sandboxes of its own"));
}

void ReachSummary::addWithheld()
{
    beginGroup(tr("It cannot reach"), Symbol::Cross, theme::Color::Bad);
    addLine(tr("The rest of your home, with its keys, logins and other projects"));
    if (valueOf("files.workspace") == "empty") {
        addLine(tr("The project"));
    } else {
        addLine(tr("The project's untracked files that hold a secret"));
        addValues(tr("Files that match %1"), {"files.hide"});
        addValues(tr("Any way to change %1"), {"files.read_only"});
    }
    addValues(tr("The hosts %1"), {"network.deny"});
    if (valueOf("network.default") == "deny")
        addLine(tr("Any other host"));
    addValues(tr("The commands %1"), {"commands.deny"});
    if (valueOf("commands.default") == "deny")
        addLine(tr("Any command that no rule allows"));
}

} // namespace paddock::ui
