#include "ui/policy/policy_view.h"

#include "ui/client/api.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/table.h"
#include "ui/kit/wording.h"
#include "ui/policy/env_dialog.h"
#include "ui/policy/form.h"
#include "ui/policy/hosts_button.h"
#include "ui/policy/mount_dialog.h"
#include "ui/policy/policy_dialog.h"
#include "ui/policy/policy_editor.h"
#include "ui/policy/trust_dialog.h"

#include <QBoxLayout>
#include <QEvent>
#include <QMap>
#include <QPushButton>
#include <QStandardItemModel>

namespace paddock::ui {
namespace {

QStandardItem* itemOf(const auto& cellOrColumn, std::initializer_list<int> roles)
{
    auto* item = new QStandardItem;
    for (const int role : roles)
        item->setData(cellOrColumn.data(role), role);
    return item;
}

QStandardItemModel* makeRuleModel(QObject* parent)
{
    auto* model = new QStandardItemModel(parent);
    for (const auto& column :
         {Column{PolicyView::tr("Setting")}, Column{PolicyView::tr("Value")}, Column{PolicyView::tr("From")}})
        model->setHorizontalHeaderItem(
            model->columnCount(),
            itemOf(column, {Qt::DisplayRole, Qt::TextAlignmentRole, Column::widthRole}));
    return model;
}

} // namespace

PolicyView::PolicyView(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_rules(makeRuleModel(this)), m_table(new Table(m_rules, tr("Rules"))),
      m_error(new Notice), m_files(new Paragraph({}, theme::Font::Small, theme::Color::Muted)),
      m_variables(new QPushButton(tr("Pass variables…"))), m_hosts(new HostsButton(api)),
      m_mount(new QPushButton(tr("Grant a folder…"))), m_granted(new Notice),
      m_trust(m_error->addButton(tr("Trust…")))
{
    auto* edit = new QPushButton(tr("Edit the policy…"));
    theme::makePrimary(edit);
    auto* top = new QHBoxLayout;
    top->addWidget(new Label(tr("Rules"), theme::Font::Caption, theme::Color::Muted), 1);
    top->addWidget(m_variables);
    top->addWidget(m_hosts);
    top->addWidget(m_mount);
    top->addWidget(edit);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), theme::space(4));
    layout->addLayout(top);
    layout->addWidget(m_error);
    layout->addWidget(m_granted);
    m_granted->addDismissButton();
    layout->addWidget(m_table, 1);
    layout->addWidget(m_files);
    setFocusProxy(m_table);

    const auto openAndReload = [this](QDialog* dialog) {
        connect(dialog, &QDialog::finished, this, &PolicyView::reload);
        dialog->open();
    };
    connect(edit, &QPushButton::clicked, this, [this] {
        auto* dialog =
            PolicyDialog::present(m_api, wireOf(m_sandbox.project), window(), wireOf(m_sandbox.blueprint));
        dialog->editor().setAgent(wireOf(m_sandbox.agent));
        connect(dialog, &QDialog::finished, this, &PolicyView::reload, Qt::UniqueConnection);
    });
    connect(m_trust, &QPushButton::clicked, this, [this, openAndReload] {
        auto* dialog = new TrustDialog(m_api, {.cwd = m_sandbox.project}, window());
        dialog->actionButton().setText(tr("Trust"));
        openAndReload(dialog);
    });
    connect(m_variables, &QPushButton::clicked, this,
            [this, openAndReload] { openAndReload(new EnvDialog(m_api, m_sandbox, window())); });
    connect(m_hosts, &HostsButton::finished, this, &PolicyView::reload);
    connect(m_mount, &QPushButton::clicked, this, [this] {
        auto* dialog = new MountDialog(m_api, m_sandbox.name, window());
        connect(dialog, &MountDialog::granted, m_granted, &Notice::inform);
        dialog->open();
    });
    connect(&api, &Api::connected, this, &PolicyView::reload);
}

void PolicyView::setSandbox(const api::Sandbox& sandbox)
{
    const auto before = std::exchange(m_sandbox, sandbox);
    m_hosts->setSandbox(sandbox);
    m_variables->setVisible(EnvDialog::appliesTo(sandbox));
    m_mount->setEnabled(sandbox.state == api::SandboxState::Running ||
                        sandbox.state == api::SandboxState::Suspended);
    if (before.name != sandbox.name) {
        showPolicy({});
        m_error->hide();
        m_granted->hide();
        m_table->setEmptyText(tr("Loading…"));
    }
    if (before.name != sandbox.name || before.started != sandbox.started || before.limits != sandbox.limits ||
        before.reach != sandbox.reach)
        reload();
}

void PolicyView::showEvent(QShowEvent*)
{
    reload();
}

void PolicyView::changeEvent(QEvent* event)
{
    // The user may be back from editing a file.
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        reload();
}

void PolicyView::reload()
{
    if (!isVisible() || m_sandbox.name.empty())
        return;
    m_api.call(api::PolicyExplain{.sandbox = m_sandbox.name}, this,
               [this, name = m_sandbox.name](const auto& reply) {
                   if (name != m_sandbox.name)
                       return;
                   const bool untrusted = !reply && reply.error().code() == Error::Code::Untrusted;
                   m_trust->setVisible(untrusted);
                   if (untrusted)
                       m_error->inform(
                           tr("The project's paddock.toml is new or has changed. Until you trust it, a "
                              "running sandbox keeps its rules, and none can start."));
                   else
                       reply ? m_error->hide() : m_error->complain(sentence(reply.error()));
                   m_table->setEmptyText({});
                   showPolicy(reply.value_or(api::PolicyExplain::Reply()));
               });
}

void PolicyView::showPolicy(const api::PolicyExplain::Reply& policy)
{
    using theme::Color;
    using theme::Font;
    const auto& rows = policy.rows;
    m_rules->setRowCount(static_cast<int>(rows.size()));
    for (int row = 0; row < std::ssize(rows); ++row) {
        const auto& rule = rows[static_cast<std::size_t>(row)];
        const auto ink = rule.origin == "default" ? Color::Muted : Color::Text;
        const auto origin = shownPath(rule.origin);
        const auto key = shown(rule.key);
        const auto value = shown(rule.value);
        const auto [title, words] = PolicyForm::inWords(key, value);
        const std::array cells{
            Cell{title, Font::Body, ink}, Cell{words, words == value ? Font::Mono : Font::Body, ink},
            Cell{origin, origin.contains(".toml") ? Font::Mono : Font::Body, Color::Muted}};
        for (int column = 0; column < std::ssize(cells); ++column)
            m_rules->setItem(row, column,
                             itemOf(cells.at(column), {Qt::DisplayRole, Qt::ToolTipRole, Cell::role}));
        m_rules->item(row)->setToolTip(plainToolTip(title + '\n' + key));
    }

    static const QMap<api::PolicyLayer, QString> purposes{
        {api::PolicyLayer::Global, tr("For all your projects")},
        {api::PolicyLayer::Repository, tr("Shared through git")},
        {api::PolicyLayer::Project, tr("For this project, private")}};
    QStringList lines{tr("These files can set them.")};
    QList<Paragraph::Part> paths;
    for (const auto& file : policy.files) {
        paths << Paragraph::Part{shownPath(file.path), Font::Mono};
        lines << purposes.value(file.layer, tr("Another")) + ": %" + QString::number(paths.size()) +
                     (file.exists ? QString() : ' ' + tr("(not there yet)"));
    }
    m_files->compose(paths.isEmpty() ? QString() : lines.join('\n'), paths);
}

} // namespace paddock::ui
