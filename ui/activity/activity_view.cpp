#include "ui/activity/activity_view.h"

#include "ui/activity/agent_panel.h"
#include "ui/activity/connections_panel.h"
#include "ui/activity/event_feed.h"
#include "ui/activity/history_view.h"
#include "ui/activity/processes_panel.h"
#include "ui/activity/usage_row.h"
#include "ui/kit/label.h"
#include "ui/kit/notice.h"
#include "ui/kit/splitters.h"
#include "ui/kit/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace paddock::ui {

ActivityView::ActivityView(Api& api, QWidget* parent)
    : QWidget(parent), m_feed(new EventFeed(api, this)), m_usage(new UsageRow(api)),
      m_processes(new ProcessesPanel(api)), m_connections(new ConnectionsPanel(api)),
      m_history(new HistoryView(api)), m_agent(new AgentPanel),
      m_summary(new Label({}, theme::Font::Body, theme::Color::Muted)), m_filter(new QLineEdit),
      m_runningOnly(new QCheckBox(tr("Running"))), m_failure(new Notice), m_switches(new QHBoxLayout),
      m_tools(new QStackedWidget), m_parts(new QStackedWidget)
{
    layOut();
    connect(m_feed, &EventFeed::arrived, this, &ActivityView::take);
    connect(m_feed, &EventFeed::failed, m_failure, &Notice::complain);
    connect(m_processes, &ProcessesPanel::failed, m_failure, &Notice::complain);
    connect(m_history, &HistoryView::replayToggled, this, [this] { showPart(m_parts->currentIndex()); });
    connect(m_feed, &EventFeed::restarted, this, &ActivityView::restart);
    connect(m_feed, &EventFeed::subscribed, this, [this] {
        m_failure->hide();
        m_loading = false;
        summarise();
    });
    connect(m_filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_processes->setFilter(text);
        m_connections->setFilter(text);
        summarise();
    });

    connect(m_runningOnly, &QCheckBox::toggled, this, [this](bool only) {
        m_processes->setRunningOnly(only);
        summarise();
    });

    auto* search = new QAction(tr("Find in Activity"), this);
    search->setShortcut(QKeySequence::Find);
    addAction(search);
    connect(search, &QAction::triggered, this,
            [this] { m_tools->currentWidget()->setFocus(Qt::ShortcutFocusReason); });
}

void ActivityView::layOut()
{
    auto* row = new QHBoxLayout;
    row->setSpacing(theme::space(3));
    row->addLayout(m_switches);
    row->addWidget(m_tools, 1);
    m_switches->setSpacing(theme::space(1));
    m_failure->addDismissButton();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), theme::space(2));
    layout->addWidget(m_failure);
    layout->addWidget(m_usage);
    layout->addSpacing(theme::space(1));
    layout->addLayout(row);
    layout->addWidget(m_parts, 1);

    auto* lists = new QSplitter(Qt::Vertical);
    lists->setChildrenCollapsible(false);
    lists->addWidget(m_processes);
    lists->addWidget(m_connections);
    lists->setSizes({5500, 4500});
    rememberSplitter(lists, "activity");
    lists->setFocusProxy(m_processes);
    m_connections->setContentsMargins(0, theme::space(2), 0, 0);
    addPart(tr("Processes"), makeProgramTools(), lists);
    addPart(tr("History"), m_history->tools(), m_history);
    addPart(tr("Agent"), m_agent->heading(), m_agent);
    m_buttons[Reports]->hide();
    showPart(Programs);

    // Widgets come into the order of the Tab key as they are added, which here is not how they are read.
    QList<QWidget*> order(m_buttons.begin(), m_buttons.end());
    for (auto* stack : {m_tools, m_parts})
        for (int part = 0; part < stack->count(); ++part)
            for (auto* widget : stack->widget(part)->findChildren<QWidget*>())
                if ((widget->focusPolicy() & Qt::TabFocus) != 0 && widget->window() == this &&
                    !widget->focusProxy())
                    order << widget;
    for (qsizetype at = 1; at < order.size(); ++at)
        setTabOrder(order[at - 1], order[at]);
}

QWidget* ActivityView::makeProgramTools()
{
    auto* action = m_processes->endAction();
    auto* end = new QPushButton(tr("End…"));
    end->setAccessibleName(tr("End the selected program"));
    end->setToolTip(tr("End the selected program (Delete)"));
    end->setEnabled(action->isEnabled());
    connect(action, &QAction::enabledChanged, end, &QWidget::setEnabled);
    connect(end, &QPushButton::clicked, action, &QAction::trigger);
    m_runningOnly->setAccessibleName(tr("Only programs that run"));
    m_runningOnly->setToolTip(m_runningOnly->accessibleName());
    m_summary->setElide(Qt::ElideRight);
    m_filter->setPlaceholderText(tr("Filter"));
    m_filter->setAccessibleName(tr("Filter programs and hosts"));
    m_filter->setFixedWidth(10 * fontMetrics().height());

    auto* tools = new QWidget;
    auto* row = new QHBoxLayout(tools);
    row->setContentsMargins({});
    row->addWidget(m_summary, 1);
    row->addWidget(m_runningOnly);
    row->addWidget(m_filter);
    row->addWidget(end);
    tools->setFocusProxy(m_filter);
    return tools;
}

void ActivityView::addPart(const QString& title, QWidget* tools, QWidget* content)
{
    auto* button = new QPushButton(title);
    button->setCheckable(true);
    button->setFocusPolicy(Qt::TabFocus);
    button->setFixedWidth(fontMetrics().horizontalAdvance(title) + theme::space(4) + 1);
    connect(button, &QPushButton::clicked, this, [this, part = m_parts->count()] {
        showPart(part);
        setFocus();
    });
    m_buttons << button;
    m_switches->addWidget(button);
    m_tools->addWidget(tools);
    m_parts->addWidget(content);
}

void ActivityView::showPart(int part)
{
    for (auto* button : std::as_const(m_buttons)) {
        button->setChecked(button == m_buttons.at(part));
        theme::makeEntry(button, button->isChecked());
    }
    m_tools->setCurrentIndex(part);
    m_parts->setCurrentIndex(part);
    // A replayed terminal needs the height.
    m_usage->setHidden(part == Events && m_history->isReplaying());
    setFocusProxy(m_parts->currentWidget());
}

void ActivityView::setSandbox(const api::Sandbox& sandbox)
{
    m_usage->setSandbox(sandbox);
    m_processes->setSandbox(sandbox);
    m_connections->setSandbox(sandbox);
    // A name can be used again after a removal.
    const std::pair identity{sandbox.name, sandbox.created};
    if (std::exchange(m_identity, identity) == identity)
        return;
    m_feed->setSandbox(sandbox.name);
    m_history->setSandbox(wireOf(sandbox.name));
}

void ActivityView::showEvent(QShowEvent*)
{
    m_feed->setActive(true);
}

void ActivityView::hideEvent(QHideEvent*)
{
    m_feed->setActive(false);
}

void ActivityView::restart()
{
    m_processes->clear();
    m_connections->clear();
    m_agent->clear();
    m_buttons[Reports]->hide();
    if (m_parts->currentIndex() == Reports)
        showPart(Programs);
    m_loading = true;
    summarise();
}

void ActivityView::take(const std::vector<api::Event>& events)
{
    m_processes->add(events);
    m_connections->add(events);
    m_agent->add(events);
    m_buttons[Reports]->setVisible(!m_agent->isEmpty());
    summarise();
}

void ActivityView::showProgram(qint64 seq)
{
    showPart(Programs);
    m_filter->clear();
    m_runningOnly->setChecked(false);
    m_processes->select(seq);
}

void ActivityView::showCommands(api::Time from, api::Time to, const QString& title)
{
    showPart(Events);
    m_history->showCommands(from, to, title);
    setFocus();
}

void ActivityView::summarise()
{
    auto programs = m_processes->summary();
    if (m_feed->skipped() > 0)
        programs += tr(" · %1 earlier events are not counted").arg(QLocale().toString(m_feed->skipped()));
    m_summary->setText(m_loading ? tr("Loading…") : programs);

    const auto emptyText = [this](const QString& nothingYet) {
        if (m_loading)
            return tr("Loading…");
        return m_filter->text().isEmpty() ? nothingYet : tr("Nothing matches the filter.");
    };
    m_processes->setEmptyText(
        emptyText(m_runningOnly->isChecked() ? tr("Nothing runs now.") : tr("No program has run yet.")));
    m_connections->setEmptyText(emptyText(tr("It has not contacted any host.")));
}

} // namespace paddock::ui
