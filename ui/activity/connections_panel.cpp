#include "ui/activity/connections_panel.h"

#include "ui/activity/connection_model.h"
#include "ui/client/api.h"
#include "ui/kit/label.h"
#include "ui/kit/notice.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QSortFilterProxyModel>
#include <QTimer>

namespace paddock::ui {
namespace {

QSortFilterProxyModel* searchable(ConnectionModel* model)
{
    auto* proxy = new QSortFilterProxyModel(model);
    proxy->setSourceModel(model);
    proxy->setFilterKeyColumn(-1);
    proxy->setFilterCaseSensitivity(Qt::CaseInsensitive);
    proxy->setRecursiveFilteringEnabled(true);
    proxy->setAutoAcceptChildRows(true);
    return proxy;
}

} // namespace

ConnectionsPanel::ConnectionsPanel(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_model(new ConnectionModel(this)), m_shown(searchable(m_model)),
      m_table(new Table(m_shown, tr("Connections"))),
      m_summary(new Label({}, theme::Font::Body, theme::Color::Muted)),
      // Only the buttons that answer a request begin with "Allow".
      m_change(new QPushButton(tr("Block or allow…"))), m_outcome(new Notice)
{
    layOut();
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { m_change->setEnabled(m_table->selectionModel()->hasSelection()); });
    connect(m_change, &QPushButton::clicked, this,
            [this] { offerRules(m_change->mapToGlobal(m_change->rect().bottomLeft())); });
    connect(m_table, &QWidget::customContextMenuRequested, this,
            [this](const QPoint& where) { offerRules(m_table->viewport()->mapToGlobal(where)); });

    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &ConnectionsPanel::askForTraffic);
    clock->start(std::chrono::seconds(1));
}

void ConnectionsPanel::layOut()
{
    m_table->setRootIsDecorated(true);
    m_table->setContextMenuPolicy(Qt::CustomContextMenu);
    m_summary->setElide(Qt::ElideRight);
    m_change->setEnabled(false);
    m_change->setToolTip(tr("Block or allow the host of the selected row"));
    m_outcome->addDismissButton();

    auto* heading = new QHBoxLayout;
    heading->addWidget(new Label(tr("Connections"), theme::Font::Caption, theme::Color::Muted));
    heading->addWidget(m_summary, 1);
    heading->addWidget(m_change);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(heading);
    layout->addWidget(m_table, 1);
    layout->addWidget(m_outcome);
}

void ConnectionsPanel::setSandbox(const api::Sandbox& sandbox)
{
    m_sandbox = sandbox.name;
    m_running = sandbox.state == api::SandboxState::Running || sandbox.state == api::SandboxState::Suspended;
}

void ConnectionsPanel::add(const std::vector<api::Event>& events)
{
    m_model->add(events);
    if (m_model->dropped() > 0)
        m_summary->setText(
            tr("the oldest %1 hosts are not listed").arg(QLocale().toString(m_model->dropped())));
}

void ConnectionsPanel::clear()
{
    m_model->clear();
    m_summary->clear();
    m_change->setEnabled(false);
    m_outcome->hide();
}

void ConnectionsPanel::setFilter(const QString& text)
{
    m_shown->setFilterFixedString(text);
}

void ConnectionsPanel::setEmptyText(const QString& text)
{
    m_table->setEmptyText(text);
}

void ConnectionsPanel::askForTraffic()
{
    if (!isVisible() || !m_running || !m_model->hasOpenConnections() || m_awaitingTraffic)
        return;
    m_awaitingTraffic = true;
    m_api.call(api::NetworkTraffic{.sandbox = m_sandbox}, this,
               [this, asked = m_sandbox](const Result<api::NetworkTraffic::Reply>& reply) {
                   m_awaitingTraffic = false;
                   if (reply && asked == m_sandbox)
                       m_model->setTraffic(*reply);
               });
}

void ConnectionsPanel::offerRules(const QPoint& where)
{
    const auto rows = m_table->selectionModel()->selectedRows();
    if (rows.isEmpty())
        return;
    // Read now, since rows move while the menu is open.
    const auto target = rows.first().data(ConnectionModel::targetRole).toString();
    const bool isPrivate = rows.first().data(ConnectionModel::privateRole).toBool();
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setAccessibleName(tr("Rules for %1").arg(target));
    menu->addAction((isPrivate ? tr("%1, on your own network") : QStringLiteral("%1"))
                        .arg(QString(target).replace('&', "&&")))
        ->setEnabled(false);
    const std::pair<api::Scope, QString> scopes[] = {{api::Scope::Run, tr("for this run")},
                                                     {api::Scope::Hour, tr("for 1 hour")},
                                                     {api::Scope::Project, tr("for this project")}};
    for (const bool allow : {true, false}) {
        menu->addSeparator();
        for (const auto& [scope, words] : scopes) {
            const api::HostDecision decision{.sandbox = m_sandbox,
                                             .host = target.toStdString(),
                                             .scope = scope,
                                             .isPrivate = allow && isPrivate};
            const auto success = (allow ? tr("Allowed %1 %2.") : tr("Blocked %1 %2.")).arg(target, words);
            menu->addAction((allow ? tr("Allow %1") : tr("Block %1")).arg(words), this,
                            [=, this] { setRule(allow, decision, success); })
                ->setEnabled(m_running || scope == api::Scope::Project);
        }
    }
    menu->popup(where);
}

void ConnectionsPanel::setRule(bool allow, const api::HostDecision& decision, const QString& success)
{
    const auto done = [this, success](const Result<api::HostGrant>& reply) {
        if (reply)
            m_outcome->inform(success);
        else
            m_outcome->complain(sentence(reply.error()));
    };
    if (allow)
        m_api.call(api::NetworkAllow{decision}, this, done);
    else
        m_api.call(api::NetworkBlock{decision}, this, done);
}

} // namespace paddock::ui
