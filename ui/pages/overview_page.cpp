#include "ui/pages/overview_page.h"

#include "ui/activity/poll.h"
#include "ui/activity/usage_row.h"
#include "ui/client/state.h"
#include "ui/kit/label.h"
#include "ui/kit/notice.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/pages/overview_model.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QThread>

namespace paddock::ui {
namespace {

QString overviewSummary(const OverviewModel& model)
{
    const auto& sandboxes = model.sandboxes();
    QStringList waiting;
    qint64 running = 0;
    qint64 changed = 0;
    for (const auto& sandbox : sandboxes) {
        running += sandbox.state == api::SandboxState::Running ? 1 : 0;
        changed += sandbox.changes > 0 ? 1 : 0;
        if (model.waitsForUser(sandbox))
            waiting << shown(sandbox.name);
    }
    const QLocale numbers;
    QStringList parts{waiting.isEmpty() ? OverviewPage::tr("Nothing is waiting for you")
                                        : OverviewPage::tr("Waiting for you: %1").arg(waiting.join(", ")),
                      OverviewPage::tr("%1 of %2 running")
                          .arg(numbers.toString(running), numbers.toString(sandboxes.size()))};
    if (changed > 0)
        parts << OverviewPage::tr("%1 with unexported changes").arg(numbers.toString(changed));
    return parts.join(" · ");
}

} // namespace

OverviewPage::OverviewPage(Api& api, const State& state, QWidget* parent)
    : QWidget(parent), m_state(state), m_poll(new Poll(api, std::chrono::seconds(1), this)),
      m_model(new OverviewModel(state, this)), m_sorted(new QSortFilterProxyModel(this)),
      m_summary(new Label({}, theme::Font::Body, theme::Color::Muted)), m_filter(new QLineEdit),
      m_failure(new Notice), m_cpu(new UsageTile(tr("CPU"))), m_memory(new UsageTile(tr("Memory"))),
      m_traffic(new UsageTile(tr("Traffic"))), m_content(new QWidget), m_nothing(new Placeholder)
{
    m_sorted->setSourceModel(m_model);
    m_sorted->setSortRole(OverviewModel::sortRole);
    m_sorted->setSortCaseSensitivity(Qt::CaseInsensitive);
    m_sorted->setFilterKeyColumn(-1);
    m_sorted->setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_table = new Table(m_sorted, tr("All sandboxes"));
    layOut();
    connect(&state, &State::sandboxesChanged, this, &OverviewPage::refresh);
    connect(&state, &State::requestsChanged, this, &OverviewPage::refresh);
    connect(m_poll, &Poll::failed, this, [this](const QString& reason) {
        m_failure->complain(tr("What the sandboxes use cannot be read. %1").arg(reason));
    });
    connect(m_filter, &QLineEdit::textChanged, m_sorted, &QSortFilterProxyModel::setFilterFixedString);
    connect(m_filter, &QLineEdit::returnPressed, this, [this] { open(m_sorted->index(0, 0)); });
    connect(m_table, &Table::clicked, this, &OverviewPage::open);
    connect(m_table, &Table::activated, this,
            [this](const QModelIndex& index) { open(index.siblingAtColumn(0)); });
}

void OverviewPage::layOut()
{
    using theme::space;
    m_summary->setElide(Qt::ElideRight);
    m_filter->setPlaceholderText(tr("Filter"));
    m_filter->setAccessibleName(tr("Filter sandboxes"));
    m_filter->setFixedWidth(12 * fontMetrics().height());
    m_table->setEmptyText(tr("Nothing matches the filter."));
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(OverviewModel::Condition, Qt::AscendingOrder);
    m_table->viewport()->setCursor(Qt::PointingHandCursor);

    auto* title = new QHBoxLayout;
    title->addWidget(new Label(tr("Overview"), theme::Font::Title), 1);
    title->addWidget(m_filter);
    auto* header = new QVBoxLayout;
    header->setContentsMargins(space(5), space(4), space(5), space(3));
    header->setSpacing(space(1));
    header->addLayout(title);
    header->addWidget(m_summary);
    header->addWidget(m_failure);

    auto* tiles = new QHBoxLayout;
    tiles->setSpacing(space(3));
    for (auto* tile : {m_cpu, m_memory, m_traffic}) {
        tile->setEnabled(false);
        tile->setToolTip(tr("Of all sandboxes together"));
        tiles->addWidget(tile);
    }
    auto* content = new QVBoxLayout(m_content);
    content->setContentsMargins(space(5), space(4), space(5), space(2));
    content->setSpacing(space(3));
    content->addLayout(tiles);
    content->addWidget(m_table, 1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(header);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(m_content, 1);
    layout->addWidget(m_nothing, 1);
    setFocusProxy(m_table);
}

void OverviewPage::showEvent(QShowEvent*)
{
    m_shown = true;
    for (auto* tile : {m_cpu, m_memory, m_traffic})
        tile->clearSamples();
    refresh();
}

void OverviewPage::hideEvent(QHideEvent*)
{
    m_shown = false;
    m_poll->stop();
}

void OverviewPage::refresh()
{
    if (!m_shown)
        return;
    m_model->update();
    const auto& sandboxes = m_model->sandboxes();
    m_summary->setText(overviewSummary(*m_model));
    for (auto* part : std::initializer_list<QWidget*>{m_summary, m_filter, m_content})
        part->setVisible(!sandboxes.isEmpty());
    m_nothing->setVisible(sandboxes.isEmpty());
    if (m_state.isLoaded())
        m_nothing->showEmpty(tr("No sandbox yet"),
                             tr("Choose “New sandbox” to run an agent on a copy of a project."));
    else
        m_nothing->showLoading(tr("Loading…"));

    if (std::ranges::any_of(sandboxes, &api::Sandbox::isLive))
        return m_poll->start(api::UsageList{}, [this](const std::vector<api::Usage>& list, qint64 elapsedMs) {
            takeUsage(list, elapsedMs);
        });
    m_poll->stop();
    m_failure->hide();
    m_model->setUsage({}, 0);
    for (auto* tile : {m_cpu, m_memory, m_traffic}) {
        tile->clearSamples();
        tile->setReading({.limit = tr("nothing runs")});
    }
}

void OverviewPage::takeUsage(const std::vector<api::Usage>& list, qint64 elapsedMs)
{
    m_failure->hide();
    const auto sum = m_model->setUsage(list, elapsedMs);
    const int cores = QThread::idealThreadCount();
    m_cpu->setReading({.value = shownCores(sum.cpus),
                       .limit = tr("of %1").arg(cores),
                       .ceiling = static_cast<double>(cores)});
    m_cpu->addSample(sum.cpus);
    m_memory->setReading({.value = shownSize(sum.memory)});
    m_memory->addSample(static_cast<double>(sum.memory));
    m_traffic->setReading({.value = shownRate(sum.bytesPerSecond),
                           .remark = tr("%1 in all").arg(shownSize(sum.sent + sum.received))});
    m_traffic->addSample(sum.bytesPerSecond);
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
