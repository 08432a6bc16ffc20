#include "ui/launch/reach_pane.h"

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
namespace {

/// The part of a settings file that a proposal fills.
struct ProposedSettings {
    int version = 1;
    std::map<std::string, std::vector<std::string>> network;

    void fields(auto& visit)
    {
        visit("version", version);
        visit("network", network);
    }
};

} // namespace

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
    m_preview.reset();
    offer({}, false);
    m_untrusted->hide();
    m_summary->say(tr("Reading the policy…"));
    m_launcher.call(bytesOf(m_folder), api::PolicyPropose{}, m_proposing.get(),
                    [this, accepted](const Result<api::PolicyPropose::Reply>& proposed) {
                        m_edit->setEnabled(proposed.has_value());
                        if (!proposed)
                            return m_summary->say(sentence(proposed.error()));
                        m_hasSharedFile = proposed->exists;
                        readPolicy(proposed->lines, accepted);
                    });
}

void ReachPane::readPolicy(const std::vector<api::PolicyPropose::Line>& lines, bool accepted)
{
    m_launcher.call(bytesOf(m_folder), api::PolicyRead{{.layer = layer()}}, m_proposing.get(),
                    [this, lines, accepted](const Result<api::PolicyRead::Reply>& file) {
                        m_untrusted->setVisible(file && !file->trusted);
                        for (const auto& line : lines)
                            if (line.key == "agent")
                                m_proposedAgent = line.value;
                        if (file && file->digest.empty())
                            offer(lines, accepted);
                        summarise();
                    });
}

api::PolicyLayer ReachPane::layer() const
{
    return m_hasSharedFile ? api::PolicyLayer::Repository : api::PolicyLayer::Project;
}

void ReachPane::offer(const std::vector<api::PolicyPropose::Line>& lines, bool accepted)
{
    constexpr std::string_view table = "network.";
    ProposedSettings settings;
    QStringList reasons;
    for (const auto& line : lines) {
        if (!line.key.starts_with(table))
            continue;
        settings.network[line.key.substr(table.size())].push_back(line.value);
        reasons << tr("%1, for %2").arg(shown(line.value), shown(line.reason));
    }
    m_proposal = settings.network.empty() ? api::Any() : api::encodeAny(settings);
    m_reasons->setText(
        tr("%1. It is kept in your own settings, not in the project.").arg(reasons.join("; ")));
    m_accept->setChecked(accepted);
    m_accept->setVisible(!m_proposal.isNull());
    m_reasons->setVisible(!m_proposal.isNull());
}

bool ReachPane::isAccepted() const
{
    return !m_proposal.isNull() && m_accept->isChecked();
}

void ReachPane::setChoices(const api::SandboxCreate& choices)
{
    const auto before = std::exchange(m_choices, choices).options;
    if (m_summarising &&
        (before.agent != choices.options.agent || before.blueprint != choices.options.blueprint))
        summarise();
    else
        present();
}

void ReachPane::summarise()
{
    api::PolicyPreview params{.blueprint = m_choices.options.blueprint, .agent = m_choices.options.agent};
    if (isAccepted())
        params.content.values = m_proposal;
    if (isAccepted() || m_hasSharedFile)
        params.layer = layer();
    m_summarising = std::make_unique<QObject>();
    m_launcher.call(bytesOf(m_folder), params, m_summarising.get(),
                    [this](const Result<api::PolicyPreview::Reply>& reply) {
                        m_preview.reset();
                        if (!reply)
                            return m_summary->say(sentence(reply.error()));
                        m_preview = *reply;
                        present();
                        std::string agent = m_proposedAgent;
                        for (const auto& row : reply->rows)
                            if (row.key == "agent")
                                agent = row.value;
                        emit agentPreferred(agent);
                    });
}

void ReachPane::present()
{
    if (!m_preview)
        return;
    api::PolicyPreview::Reply chosen{.image = m_preview->image};
    for (const auto& host : m_choices.options.allow)
        chosen.rows.push_back({.key = "network.allow", .value = host});
    for (const auto& volume : m_choices.volumes)
        chosen.rows.push_back({.key = "files.volumes", .value = volume});
    if (m_choices.options.containers)
        chosen.rows.push_back({.key = "system.containers", .value = "true"});
    for (const auto& row : m_preview->rows) {
        const bool denies = row.key == "network.default" && row.value == "ask" && !m_choices.options.ask;
        chosen.rows.push_back({.key = row.key, .value = denies ? "deny" : row.value});
    }
    m_summary->present(chosen);
}

void ReachPane::keepProposal(const std::function<void(const Result<>&)>& done)
{
    if (!isAccepted())
        return done({});
    m_launcher.call(
        bytesOf(m_folder),
        api::PolicySave{.file = {.layer = api::PolicyLayer::Project}, .content = {.values = m_proposal}},
        this, [this, done](const Result<api::PolicySave::Reply>& reply) {
            propose(false);
            done(reply ? Result<>() : fail(reply.error()));
        });
}

void ReachPane::edit()
{
    // What is on show is what the editor should start from. If it cannot be saved, the editor says why.
    keepProposal([this](const Result<>&) {
        auto* dialog = new PolicyDialog(m_api, m_folder, window());
        dialog->editor().setAgent(wireOf(m_choices.options.agent));
        connect(dialog, &QDialog::finished, this, [this] { propose(false); });
        dialog->open();
    });
}

} // namespace paddock::ui
