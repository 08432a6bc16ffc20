#include "ui/launch/reach_pane.h"

#include "ui/client/bridge.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/policy/policy_dialog.h"
#include "ui/policy/policy_editor.h"
#include "ui/policy/reach_summary.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>

namespace paddock::ui {

ReachPane::ReachPane(Api& api, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_api(api), m_launcher(launcher),
      m_accept(new QCheckBox(tr("Allow what this project needs"))),
      m_reasons(new Paragraph({}, theme::Font::Small, theme::Color::Muted)),
      m_untrusted(
          new Paragraph(tr("This includes the project's paddock.toml, which you will be asked to trust."),
                        theme::Font::Strong)),
      m_summary(new ReachSummary), m_edit(new QPushButton(tr("Edit the policy…")))
{
    theme::makeLink(m_edit);
    m_edit->setAutoDefault(false);
    auto* column = new ScrollColumn;
    column->setAccessibleName(tr("What it will reach"));
    column->rows().addWidget(m_summary);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(2));
    for (auto* optional : std::initializer_list<QWidget*>{m_accept, m_reasons, m_untrusted}) {
        layout->addWidget(optional);
        optional->hide();
    }
    layout->addWidget(column, 1);
    layout->addWidget(m_edit, 0, Qt::AlignLeft);
    m_edit->setEnabled(false);
    m_summary->say(tr("Choose a project to see what its sandbox will reach."));
    connect(m_accept, &QCheckBox::clicked, this, &ReachPane::summarise);
    connect(m_edit, &QPushButton::clicked, this, &ReachPane::edit);
}

void ReachPane::setProject(const QString& folder, bool isNew)
{
    if (folder.startsWith('/') && std::exchange(m_folder, folder) != folder)
        propose(isNew);
}

void ReachPane::propose(bool accepted)
{
    m_proposing = std::make_unique<QObject>();
    m_summarising.reset();
    m_preview = {};
    offer({}, false);
    m_untrusted->hide();
    m_summary->say(tr("Reading the policy…"));
    m_launcher.call(
        "policy.propose", m_folder, {}, m_proposing.get(), [this, accepted](const Api::Reply& proposed) {
            m_edit->setEnabled(proposed.has_value());
            if (!proposed)
                return m_summary->say(sentence(proposed.error()));
            m_hasSharedFile = (*proposed)["exists"].toBool();
            m_launcher.call("policy.read", m_folder, {{"layer", m_hasSharedFile ? "repository" : "project"}},
                            m_proposing.get(),
                            [this, accepted, lines = (*proposed)["lines"].toArray()](const Api::Reply& file) {
                                m_untrusted->setVisible(file && !(*file)["trusted"].toBool());
                                for (const QJsonValue line : lines)
                                    if (line["key"] == "agent")
                                        m_proposedAgent = line["value"].toString();
                                if (file && (*file)["digest"].isNull())
                                    offer(lines, accepted);
                                summarise();
                            });
        });
}

void ReachPane::offer(const QJsonArray& lines, bool accepted)
{
    QJsonObject network;
    QStringList reasons;
    for (const QJsonValue line : lines) {
        if (!line["key"].toString().startsWith("network."))
            continue;
        const QString key = line["key"].toString().section('.', 1);
        network[key] = network.value(key).toArray() + line["value"];
        reasons << tr("%1, for %2").arg(shown(line["value"]), shown(line["reason"]));
    }
    m_proposal = network.isEmpty() ? QJsonObject() : QJsonObject{{"version", 1}, {"network", network}};
    m_reasons->setText(
        tr("%1. It is kept in your own settings, not in the project.").arg(reasons.join("; ")));
    m_accept->setChecked(accepted);
    m_accept->setVisible(!network.isEmpty());
    m_reasons->setVisible(!network.isEmpty());
}

bool ReachPane::isAccepted() const
{
    return !m_proposal.isEmpty() && m_accept->isChecked();
}

void ReachPane::setChoices(const QJsonObject& choices)
{
    const auto before = std::exchange(m_choices, choices);
    if (m_summarising && (before["agent"] != choices["agent"] || before["blueprint"] != choices["blueprint"]))
        summarise();
    else
        present();
}

void ReachPane::summarise()
{
    QJsonObject params{{"agent", m_choices.value("agent").toString()},
                       {"blueprint", m_choices.value("blueprint").toString()}};
    if (isAccepted())
        params["values"] = m_proposal;
    if (isAccepted() || m_hasSharedFile)
        params["layer"] = m_hasSharedFile ? "repository" : "project";
    m_summarising = std::make_unique<QObject>();
    m_launcher.call("policy.preview", m_folder, params, m_summarising.get(), [this](const Api::Reply& reply) {
        m_preview = reply.value_or(QJsonValue()).toObject();
        if (!reply)
            return m_summary->say(sentence(reply.error()));
        present();
        QString agent = m_proposedAgent;
        for (const QJsonValue row : m_preview.value("rows").toArray())
            if (row["key"] == "agent")
                agent = row["value"].toString();
        emit agentPreferred(agent);
    });
}

void ReachPane::present()
{
    if (m_preview.isEmpty())
        return;
    QJsonArray rows;
    const auto add = [&](const QJsonValue& key, const QJsonValue& value) {
        rows << QJsonObject{{"key", key}, {"value", value}};
    };
    for (const auto& [choice, key] : {std::pair{"allow", "network.allow"}, {"volumes", "files.volumes"}})
        for (const QJsonValue value : m_choices.value(choice).toArray())
            add(key, value);
    for (const QJsonValue row : m_preview.value("rows").toArray()) {
        const bool denies =
            row["key"] == "network.default" && row["value"] == "ask" && m_choices.value("ask") == false;
        add(row["key"], denies ? QJsonValue("deny") : row["value"]);
    }
    m_summary->present(
        fromQt<api::PolicyPreview::Reply>(QJsonObject{{"rows", rows}, {"image", m_preview.value("image")}}));
}

void ReachPane::keepProposal(const std::function<void(const Result<>&)>& done)
{
    if (!isAccepted())
        return done({});
    m_launcher.call("policy.save", m_folder, {{"layer", "project"}, {"values", m_proposal}}, this,
                    [this, done](const Api::Reply& reply) {
                        propose(false);
                        done(reply ? Result<>() : fail(reply.error()));
                    });
}

void ReachPane::edit()
{
    // What is on show is what the editor should start from. If it cannot be saved, the editor says why.
    keepProposal([this](const Result<>&) {
        auto* dialog = new PolicyDialog(m_api, m_folder, window());
        dialog->editor().setAgent(m_choices.value("agent").toString());
        connect(dialog, &QDialog::finished, this, [this] { propose(false); });
        dialog->open();
    });
}

} // namespace paddock::ui
