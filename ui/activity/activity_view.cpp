#include "ui/activity/activity_view.h"

#include "ui/activity/agent_panel.h"
#include "ui/activity/connections_panel.h"
#include "ui/activity/event_feed.h"
#include "ui/activity/process_model.h"
#include "ui/common/label.h"
#include "ui/common/notice.h"
#include "ui/limits/usage_row.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <QTimer>

namespace paddock::ui {
namespace {

QSortFilterProxyModel* filtered(QAbstractItemModel* source, int column)
{
    auto* proxy = new QSortFilterProxyModel(source);
    proxy->setSourceModel(source);
    proxy->setFilterKeyColumn(column);
    proxy->setFilterCaseSensitivity(Qt::CaseInsensitive);
    proxy->setRecursiveFilteringEnabled(true);
    return proxy;
}

QHBoxLayout* heading(const QString& title, Label* summary)
{
    summary->setElide(Qt::ElideRight);
    auto* row = new QHBoxLayout;
    row->addWidget(new Label(title, theme::Font::Caption, theme::Color::Muted));
    row->addWidget(summary, 1);
    return row;
}

} // namespace

ActivityView::ActivityView(Api& api, QWidget* parent)
    : QWidget(parent), m_feed(new EventFeed(api, this)), m_processes(new ProcessModel(this)),
      m_shownProcesses(filtered(m_processes, ProcessModel::Command)),
      m_tree(new Table(m_shownProcesses, tr("Processes"))), m_connections(new ConnectionsPanel(api)),
      m_processSummary(new Label({}, theme::Font::Body, theme::Color::Muted)), m_filter(new QLineEdit),
      m_failure(new Notice), m_usage(new UsageRow(api))
{
    layOut();
    connect(m_feed, &EventFeed::arrived, this, &ActivityView::take);
    connect(m_feed, &EventFeed::failed, m_failure, &Notice::complain);
    connect(m_feed, &EventFeed::restarted, this, [this] {
        m_processes->clear();
        m_connections->clear();
        m_loading = true;
        m_following = true;
        summarise();
    });
    connect(m_feed, &EventFeed::subscribed, this, [this] {
        m_failure->hide();
        m_loading = false;
        summarise();
    });
    connect(m_filter, &QLineEdit::textChanged, this, &ActivityView::applyFilter);
    connect(m_shownProcesses, &QAbstractItemModel::rowsInserted, this, &ActivityView::expandNew);

    auto* bar = m_tree->verticalScrollBar();
    connect(bar, &QScrollBar::actionTriggered, this,
            [this, bar] { m_following = bar->sliderPosition() == bar->maximum(); });
    connect(bar, &QScrollBar::rangeChanged, this, [this, bar](int, int maximum) {
        if (m_following)
            bar->setValue(maximum);
    });
    connect(m_tree->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { m_following = m_following && !m_tree->selectionModel()->hasSelection(); });

    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, m_tree->viewport(), qOverload<>(&QWidget::update));
    clock->start(std::chrono::seconds(1));
}

void ActivityView::layOut()
{
    m_tree->setRootIsDecorated(true);
    m_filter->setPlaceholderText(tr("Filter"));
    m_filter->setAccessibleName(tr("Filter programs and hosts"));
    m_filter->setFixedWidth(14 * fontMetrics().height());
    setFocusProxy(m_tree);

    auto* processes = heading(tr("Processes"), m_processSummary);
    processes->addWidget(m_filter);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), theme::space(2));
    layout->addWidget(m_failure);
    layout->addWidget(m_usage);
    layout->addSpacing(theme::space(1));
    auto* agent = new AgentPanel;
    connect(m_feed, &EventFeed::arrived, agent, &AgentPanel::add);
    connect(m_feed, &EventFeed::restarted, agent, &AgentPanel::clear);
    layout->addWidget(agent, 2);
    layout->addLayout(processes);
    layout->addWidget(m_tree, 3);
    layout->addSpacing(theme::space(2));
    layout->addWidget(m_connections, 3);
}

void ActivityView::setSandbox(const QJsonObject& sandbox)
{
    m_usage->setSandbox(sandbox);
    m_connections->setSandbox(sandbox);
    // A name can be used again after a removal.
    const auto identity = sandbox["name"].toString() + ' ' + sandbox["created"].toString();
    if (std::exchange(m_identity, identity) != identity)
        m_feed->setSandbox(sandbox["name"].toString());
}

void ActivityView::showEvent(QShowEvent*)
{
    m_feed->setActive(true);
}

void ActivityView::hideEvent(QHideEvent*)
{
    m_wantedSeq = 0;
    m_feed->setActive(false);
}

void ActivityView::take(const QList<QJsonObject>& events)
{
    m_processes->add(events);
    m_connections->add(events);
    summarise();
    selectWanted();
}

void ActivityView::showProgram(qint64 seq)
{
    m_filter->clear();
    m_wantedSeq = seq;
    selectWanted();
}

void ActivityView::selectWanted()
{
    if (m_wantedSeq == 0)
        return;
    const auto found = m_shownProcesses->match(m_shownProcesses->index(0, 0), ProcessModel::seqRole,
                                               m_wantedSeq, 1, Qt::MatchExactly | Qt::MatchRecursive);
    if (found.isEmpty())
        return;
    m_wantedSeq = 0;
    m_tree->setCurrentIndex(found.first());
    m_tree->scrollTo(found.first(), QAbstractItemView::PositionAtCenter);
    m_tree->setFocus();
}

void ActivityView::expandNew(const QModelIndex& parent, int first, int last)
{
    // Only with its first children, so that a branch the user has folded stays folded.
    if (parent.isValid() && last - first + 1 == m_shownProcesses->rowCount(parent))
        m_tree->expandSoon(parent);
    for (int row = first; row <= last; ++row) {
        const auto index = m_shownProcesses->index(row, 0, parent);
        if (m_shownProcesses->hasChildren(index))
            expandNew(index, 0, m_shownProcesses->rowCount(index) - 1);
    }
}

void ActivityView::applyFilter()
{
    m_shownProcesses->setFilterFixedString(m_filter->text());
    m_connections->setFilter(m_filter->text());
    m_tree->expandAll();
    summarise();
}

void ActivityView::summarise()
{
    const QLocale numbers;
    auto programs =
        tr("%1 running, %2 ended")
            .arg(numbers.toString(m_processes->running()), numbers.toString(m_processes->ended()));
    if (m_processes->dropped() > 0)
        programs += tr(" · the oldest %1 are not listed").arg(numbers.toString(m_processes->dropped()));
    if (m_feed->skipped() > 0)
        programs += tr(" · %1 earlier events are not counted").arg(numbers.toString(m_feed->skipped()));
    m_processSummary->setText(m_loading ? QString() : programs);

    const auto emptyText = [this](const QString& nothingYet) {
        if (m_loading)
            return tr("Loading…");
        return m_filter->text().isEmpty() ? nothingYet : tr("Nothing matches the filter.");
    };
    m_tree->setEmptyText(emptyText(tr("No program has run yet.")));
    m_connections->setEmptyText(emptyText(tr("It has not contacted any host.")));
}

} // namespace paddock::ui
