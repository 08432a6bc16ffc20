#include "ui/pages/overview_page.h"

#include "ui/kit/label.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/pages/attempts_view.h"
#include "ui/pages/away_news.h"
#include "ui/pages/overview_model.h"
#include "ui/pages/task_actions.h"
#include "ui/pages/task_table.h"
#include "ui/requests/unanswered_link.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSortFilterProxyModel>
#include <QTimer>
#include <algorithm>

namespace paddock::ui {

OverviewPage::OverviewPage(Api& api, const State& state, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_state(state), m_model(new OverviewModel(state, this)),
      m_sorted(new QSortFilterProxyModel(this)), m_actions(new TaskActions(api, launcher)),
      m_attempts(new AttemptsView(api, state, launcher)),
      m_summary(new Label({}, theme::Font::Body, theme::Color::Muted)), m_resumeAll(new QPushButton),
      m_chosen(new Label({}, theme::Font::Body, theme::Color::Muted)),
      m_resume(new QPushButton(tr("Resume"))), m_stop(new QPushButton(tr("Stop"))),
      m_remove(new QPushButton(tr("Remove"))), m_filter(new QLineEdit), m_content(new ScrollColumn),
      m_nothing(new Placeholder)
{
    m_sorted->setSourceModel(m_model);
    m_sorted->setSortRole(OverviewModel::sortRole);
    m_sorted->setSortCaseSensitivity(Qt::CaseInsensitive);
    m_sorted->setFilterRole(OverviewModel::filterRole);
    m_sorted->setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_table = new TaskTable(m_sorted);
    layOut(api);
    connect(&state, &State::sandboxesChanged, this, &OverviewPage::refresh);
    connect(&state, &State::requestsChanged, this, &OverviewPage::refresh);
    auto* ageing = new QTimer(this);
    connect(ageing, &QTimer::timeout, this, &OverviewPage::refresh);
    ageing->start(std::chrono::seconds(20));

    connect(m_filter, &QLineEdit::textChanged, m_sorted, &QSortFilterProxyModel::setFilterFixedString);
    connect(m_filter, &QLineEdit::returnPressed, this, [this] { open(m_sorted->index(0, 0)); });
    connect(m_table, &TaskTable::opened, this, &OverviewPage::open);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &OverviewPage::offerActions);
    connect(m_table->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& current) {
                const auto row = m_table->visualRect(current);
                m_content->ensureVisible(0, m_table->viewport()->mapTo(m_content->widget(), row.center()).y(),
                                         0, row.height() / 2);
            });

    connect(m_filter, &QLineEdit::textChanged, m_attempts, &AttemptsView::setFilter);
    connect(m_attempts, &AttemptsView::sandboxWanted, this, &OverviewPage::sandboxWanted);
    connect(m_attempts, &AttemptsView::comparisonWanted, this, &OverviewPage::comparisonWanted);
    connect(m_actions, &TaskActions::busyChanged, this, &OverviewPage::offerActions);
    connect(m_resumeAll, &QPushButton::clicked, this,
            [this] { m_actions->resume(AwayNews::of(m_state.allSandboxes()).toResume); });
    connect(m_resume, &QPushButton::clicked, this, [this] { m_actions->resume(chosen()); });
    connect(m_stop, &QPushButton::clicked, this, [this] { m_actions->stop(chosen()); });
    connect(m_remove, &QPushButton::clicked, this, [this] { m_actions->remove(chosen()); });
}

void OverviewPage::layOut(Api& api)
{
    using theme::space;
    m_summary->setElide(Qt::ElideRight);
    m_summary->setMinimumHeight(fontMetrics().height() + space(2));
    theme::makeLink(m_resumeAll);
    m_filter->setPlaceholderText(tr("Filter"));
    m_filter->setAccessibleName(tr("Filter tasks"));
    m_filter->setFixedWidth(12 * fontMetrics().height());
    m_table->setEmptyText(tr("Nothing matches the filter."));
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(OverviewModel::Condition, Qt::AscendingOrder);

    auto* title = new QHBoxLayout;
    title->setSpacing(space(2));
    title->addWidget(new Label(tr("Overview"), theme::Font::Title), 1);
    title->addWidget(m_chosen);
    for (auto* button : {m_resume, m_stop, m_remove}) {
        button->setFocusPolicy(Qt::TabFocus);
        title->addWidget(button);
    }
    title->addWidget(m_filter);
    auto* news = new QHBoxLayout;
    news->setSpacing(space(1));
    news->addWidget(m_summary);
    news->addWidget(m_resumeAll);
    news->addWidget(new UnansweredLink(api, m_state));
    news->addStretch();
    auto* header = new QVBoxLayout;
    header->setContentsMargins(space(5), space(4), space(5), 0);
    header->setSpacing(space(1));
    header->addLayout(title);
    header->addLayout(news);
    header->addWidget(m_actions);

    m_content->setFocusPolicy(Qt::NoFocus);
    m_content->rows().setContentsMargins(space(5), 0, space(5), space(4));
    m_content->rows().setSpacing(space(6));
    m_content->rows().addWidget(m_table);
    m_content->rows().addWidget(m_attempts);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(header);
    layout->addWidget(m_content, 1);
    layout->addWidget(m_nothing, 1);
    setFocusProxy(m_table);
}

void OverviewPage::reveal(const QString& attemptOf)
{
    // Once the page has been laid out.
    QTimer::singleShot(0, this, [this, attemptOf] {
        if (auto* section = m_attempts->sectionOf(bytesOf(attemptOf)))
            m_content->ensureWidgetVisible(section);
    });
}

void OverviewPage::showEvent(QShowEvent*)
{
    m_shown = true;
    refresh();
}

void OverviewPage::hideEvent(QHideEvent*)
{
    m_shown = false;
}

void OverviewPage::refresh()
{
    if (!m_shown)
        return;
    m_model->update();
    const auto& sandboxes = m_state.allSandboxes();
    const bool any = std::ranges::any_of(sandboxes, [](const api::Sandbox& one) { return one.pool.empty(); });
    const auto news = AwayNews::of(sandboxes);
    m_summary->setText(news.sentence);
    m_resumeAll->setText(counted(std::ssize(news.toResume), tr("Resume it"), tr("Resume all %1")));
    m_resumeAll->setVisible(!news.toResume.empty());
    for (auto* part : std::initializer_list<QWidget*>{m_summary, m_filter, m_content})
        part->setVisible(any);
    m_table->setVisible(m_model->rowCount() > 0);
    m_nothing->setVisible(!any);
    if (m_state.isLoaded())
        m_nothing->showEmpty(tr("No sandbox yet"),
                             tr("Choose “New sandbox” to run an agent on a copy of a project."));
    else
        m_nothing->showLoading(tr("Loading…"));
    offerActions();
}

std::vector<api::Sandbox> OverviewPage::chosen() const
{
    std::vector<api::Sandbox> sandboxes;
    // An assistive tool selects one cell of a row.
    QStringList names;
    for (const auto& cell : m_table->selectionModel()->selectedIndexes())
        names << cell.data(OverviewModel::nameRole).toString();
    for (const auto& sandbox : m_state.allSandboxes())
        if (names.contains(wireOf(sandbox.name)))
            sandboxes.push_back(sandbox);
    return sandboxes;
}

void OverviewPage::offerActions()
{
    const auto sandboxes = chosen();
    const bool free = !m_actions->isBusy();
    m_chosen->setText(tr("%1 chosen").arg(sandboxes.size()));
    for (auto* part : std::initializer_list<QWidget*>{m_chosen, m_resume, m_stop, m_remove})
        part->setVisible(!sandboxes.empty());
    // Left to itself the keyboard would move on to the next button, where the same key would act again.
    if (!free && qobject_cast<QPushButton*>(focusWidget()) && isAncestorOf(window()->focusWidget()))
        m_table->setFocus();
    m_resumeAll->setEnabled(free);
    m_resume->setEnabled(free && std::ranges::any_of(sandboxes, TaskActions::canResume));
    m_stop->setEnabled(free && std::ranges::any_of(sandboxes, &api::Sandbox::isLive));
    m_remove->setEnabled(free);
}

void OverviewPage::open(const QModelIndex& index)
{
    if (!index.isValid() || !m_shown)
        return;
    const auto name = index.data(OverviewModel::nameRole).toString();
    if (index.column() == OverviewModel::Changes && index.data(OverviewModel::sortRole).toLongLong() > 0)
        emit changesWanted(name);
    else
        emit sandboxWanted(name);
}

} // namespace paddock::ui
