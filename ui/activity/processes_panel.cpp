#include "ui/activity/processes_panel.h"

#include "ui/activity/end_dialog.h"
#include "ui/activity/poll.h"
#include "ui/activity/process_model.h"
#include "ui/client/api.h"
#include "ui/kit/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QDesktopServices>
#include <QGuiApplication>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <QUrl>

namespace paddock::ui {

/// By command, and perhaps only what runs. The ancestors of what it keeps stay too.
class ProcessFilter : public QSortFilterProxyModel {
public:
    explicit ProcessFilter(ProcessModel* model) : QSortFilterProxyModel(model)
    {
        setSourceModel(model);
        setFilterKeyColumn(ProcessModel::Command);
        setFilterCaseSensitivity(Qt::CaseInsensitive);
        setRecursiveFilteringEnabled(true);
    }

    void setRunningOnly(bool only)
    {
        m_runningOnly = only;
        invalidateRowsFilter();
    }

protected:
    bool filterAcceptsRow(int row, const QModelIndex& parent) const override
    {
        return (!m_runningOnly ||
                sourceModel()->index(row, 0, parent).data(ProcessModel::runsRole).toBool()) &&
               QSortFilterProxyModel::filterAcceptsRow(row, parent);
    }

private:
    bool m_runningOnly = false;
};

ProcessesPanel::ProcessesPanel(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_model(new ProcessModel(this)), m_shown(new ProcessFilter(m_model)),
      m_tree(new Table(m_shown, tr("Processes"))), m_usage(new Poll(api, std::chrono::seconds(1), this)),
      m_ports(new Poll(api, std::chrono::seconds(2), this)), m_end(new QAction(tr("End program…"), this)),
      m_copy(new QAction(tr("Copy the command"), this)),
      m_openPort(new QAction(tr("Open the program's port"), this))
{
    m_tree->setRootIsDecorated(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_tree);
    setFocusProxy(m_tree);
    addActions();
    followTheEnd();
    connect(m_shown, &QAbstractItemModel::rowsInserted, this, &ProcessesPanel::expandNew);
}

void ProcessesPanel::addActions()
{
    m_end->setShortcut(QKeySequence::Delete);
    m_copy->setShortcut(QKeySequence::Copy);
    for (auto* action : {m_openPort, m_copy, m_end}) {
        action->setShortcutContext(Qt::WidgetShortcut);
        m_tree->addAction(action);
    }
    m_tree->setContextMenuPolicy(Qt::ActionsContextMenu);
    updateActions();
    connect(m_tree->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &ProcessesPanel::updateActions);
    connect(m_end, &QAction::triggered, this, [this] {
        openEndDialog(m_api, m_sandbox, selected().data(ProcessModel::seqRole).toLongLong(),
                      selected().data().toString(), window());
    });
    connect(m_copy, &QAction::triggered, this,
            [this] { QGuiApplication::clipboard()->setText(selected().data().toString()); });
    connect(m_openPort, &QAction::triggered, this, &ProcessesPanel::openPort);
    connect(m_tree, &Table::clicked, this, [this](const QModelIndex& index) {
        // Only where the row says so.
        if (index.column() == ProcessModel::State && m_openPort->isEnabled() &&
            index.data().toString().contains(index.data(ProcessModel::portRole).toString()))
            openPort();
    });
}

void ProcessesPanel::followTheEnd()
{
    auto* bar = m_tree->verticalScrollBar();
    connect(bar, &QScrollBar::actionTriggered, this,
            [this, bar] { m_following = bar->sliderPosition() == bar->maximum(); });
    connect(bar, &QScrollBar::rangeChanged, this, [this, bar](int, int maximum) {
        if (m_following)
            bar->setValue(maximum);
    });
    connect(m_tree->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { m_following = m_following && !m_tree->selectionModel()->hasSelection(); });
}

QModelIndex ProcessesPanel::selected() const
{
    return m_tree->selectionModel()->selectedRows().value(0);
}

void ProcessesPanel::updateActions()
{
    const auto row = selected();
    m_copy->setEnabled(row.isValid());
    m_end->setEnabled(m_state == api::SandboxState::Running && row.data(ProcessModel::runsRole).toBool());
    m_openPort->setEnabled(m_state == api::SandboxState::Running &&
                           row.data(ProcessModel::portRole).toInt() > 0);
}

void ProcessesPanel::updatePolls()
{
    const bool runs = m_visible && m_state == api::SandboxState::Running;
    if (runs || (m_visible && m_state == api::SandboxState::Suspended))
        m_usage->start(api::ProcessList{.sandbox = m_sandbox},
                       [this](const api::ProcessList::Reply& processes, qint64 elapsedMs) {
                           m_model->setUsage(processes, elapsedMs);
                       });
    else
        m_usage->stop();
    if (!runs)
        return m_ports->stop();
    m_ports->start(api::PortList{.sandbox = m_sandbox}, [this](const api::PortList::Reply& ports, qint64) {
        m_forwards = ports.forwards;
        m_model->setPorts(ports.listening);
        updateActions();
    });
}

void ProcessesPanel::showEvent(QShowEvent*)
{
    m_visible = true;
    updatePolls();
}

void ProcessesPanel::hideEvent(QHideEvent*)
{
    m_visible = false;
    m_wantedSeq = 0;
    updatePolls();
}

void ProcessesPanel::setSandbox(const api::Sandbox& sandbox)
{
    m_sandbox = sandbox.name;
    m_state = sandbox.state;
    updatePolls();
    updateActions();
}

void ProcessesPanel::add(const std::vector<api::Event>& events)
{
    const bool first = m_model->rowCount() == 0;
    m_model->add(events);
    // The first measurement may have come before there was a row for it.
    if (first && m_model->rowCount() > 0) {
        m_usage->stop();
        m_ports->stop();
        updatePolls();
    }
    selectWanted();
    updateActions();
}

void ProcessesPanel::clear()
{
    m_model->clear();
    m_following = true;
    updateActions();
}

void ProcessesPanel::setFilter(const QString& text)
{
    m_shown->setFilterFixedString(text);
    m_tree->expandAll();
}

void ProcessesPanel::setRunningOnly(bool only)
{
    m_shown->setRunningOnly(only);
    m_tree->expandAll();
}

void ProcessesPanel::setEmptyText(const QString& text)
{
    m_tree->setEmptyText(text);
}

QString ProcessesPanel::summary() const
{
    const QLocale numbers;
    auto words = tr("%1 running, %2 ended")
                     .arg(numbers.toString(m_model->running()), numbers.toString(m_model->ended()));
    if (m_model->dropped() > 0)
        words += tr(" · the oldest %1 are not listed").arg(numbers.toString(m_model->dropped()));
    return words;
}

void ProcessesPanel::select(qint64 seq)
{
    m_wantedSeq = seq;
    selectWanted();
}

void ProcessesPanel::selectWanted()
{
    if (m_wantedSeq == 0)
        return;
    const auto found = m_shown->match(m_shown->index(0, 0), ProcessModel::seqRole, m_wantedSeq, 1,
                                      Qt::MatchExactly | Qt::MatchRecursive);
    if (found.isEmpty())
        return;
    m_wantedSeq = 0;
    m_tree->setCurrentIndex(found.first());
    m_tree->scrollTo(found.first(), QAbstractItemView::PositionAtCenter);
    m_tree->setFocus();
}

void ProcessesPanel::expandNew(const QModelIndex& parent, int first, int last)
{
    // Only with its first children, so that a branch the user has folded stays folded.
    if (parent.isValid() && last - first + 1 == m_shown->rowCount(parent))
        m_tree->expandSoon(parent);
    for (int row = first; row <= last; ++row) {
        const auto index = m_shown->index(row, 0, parent);
        if (m_shown->hasChildren(index))
            expandNew(index, 0, m_shown->rowCount(index) - 1);
    }
}

void ProcessesPanel::openPort()
{
    const auto port = static_cast<std::uint16_t>(selected().data(ProcessModel::portRole).toInt());
    const auto visit = [](const api::Forward& forward) {
        QDesktopServices::openUrl(QUrl(QString::fromStdString(forward.url)));
    };
    for (const api::Forward& forward : m_forwards)
        if (forward.port == port)
            return visit(forward);
    m_api.call(api::PortForward{.sandbox = m_sandbox, .port = port}, this,
               [this, visit](const Result<api::Forward>& reply) {
                   if (reply)
                       visit(*reply);
                   else
                       emit failed(sentence(reply.error()));
               });
}

} // namespace paddock::ui
