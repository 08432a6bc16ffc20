#include "ui/review/snapshots_view.h"

#include "ui/client/state.h"
#include "ui/kit/keys.h"
#include "ui/kit/label.h"
#include "ui/kit/notice.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/wording.h"
#include "ui/review/comparison_pane.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDateTime>
#include <QPushButton>

namespace paddock::ui {
namespace {

QString shownMoment(api::Time time)
{
    const auto moment = QDateTime::fromMSecsSinceEpoch(time.ms);
    return moment.date() == QDate::currentDate() ? QLocale().toString(moment.time(), "HH:mm")
                                                 : QLocale().toString(moment.date(), "d MMM");
}

bool isForkOf(const api::Sandbox& fork, const api::Sandbox& source)
{
    return fork.forkedFrom && fork.forkedFrom->sandbox == source.name;
}

bool isOfAnother(const QString& point)
{
    return point.contains(':');
}

} // namespace

SnapshotsView::SnapshotsView(Api& api, const State& state, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_api(api), m_state(state), m_dialogs(api, launcher, *this),
      m_rows(new KeyedRows({{tr("Timeline")}, {tr("When"), 6}, {tr("Changes"), 8, Qt::AlignRight}}, this)),
      m_timeline(new Table(m_rows, tr("Timeline"))), m_notice(new Notice),
      m_take(new QPushButton(tr("Take snapshot…"))), m_restore(new QPushButton(tr("Restore…"))),
      m_fork(new QPushButton(tr("Fork…"))), m_delete(new QPushButton(tr("Delete…"))), m_from(new QComboBox),
      m_to(new QComboBox), m_sideBySide(new QCheckBox(tr("Side by side"))),
      m_comparison(new ComparisonPane(api))
{
    layOut();
    connectActions();
    connect(m_timeline->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
                if (!m_rows->isFilling() && index.isValid())
                    choose(m_rows->keyAt(index));
            });
    for (auto* box : {m_from, m_to}) {
        connect(box, &QComboBox::activated, this, [this] {
            m_earlier = m_from->currentData().toString();
            m_later = m_to->currentData().toString();
            compare();
        });
    }
    connect(m_sideBySide, &QCheckBox::toggled, m_comparison, &ComparisonPane::setSideBySide);
    connect(&state, &State::sandboxesChanged, this, &SnapshotsView::reload);
    connect(&api, &Api::connected, this, [this] { m_revisions.clear(); });
}

void SnapshotsView::layOut()
{
    const auto bar = [] {
        auto* row = new QHBoxLayout;
        row->setContentsMargins(theme::space(3), theme::space(2), theme::space(3), theme::space(2));
        row->setSpacing(theme::space(2));
        return row;
    };
    auto* points = bar();
    for (const auto& [title, box] : {std::pair{tr("From"), m_from}, {tr("To"), m_to}}) {
        box->setAccessibleName(title);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(4);
        points->addWidget(new Label(title, theme::Font::Body, theme::Color::Muted));
        points->addWidget(box, 1);
    }
    auto* right = new QVBoxLayout;
    right->addLayout(points);
    right->addWidget(makeRule(Qt::Horizontal));
    right->addWidget(m_comparison, 1);

    m_timeline->setFixedWidth(40 * fontMetrics().horizontalAdvance('0'));
    m_timeline->setEmptyText(tr("Loading…"));
    auto* middle = new QHBoxLayout;
    middle->addWidget(m_timeline);
    middle->addWidget(makeRule(Qt::Vertical));
    middle->addLayout(right, 1);

    auto* actions = bar();
    for (auto* button : {m_restore, m_fork, m_delete})
        actions->addWidget(button);
    actions->addStretch();
    actions->addWidget(m_sideBySide);
    actions->addWidget(m_take);
    theme::makePrimary(m_take);
    bindKeys(m_take, Qt::CTRL | Qt::SHIFT | Qt::Key_S);
    m_notice->makeBanner();
    m_notice->addDismissButton();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_notice);
    layout->addLayout(middle, 1);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addLayout(actions);
    setFocusProxy(m_timeline);
}

void SnapshotsView::connectActions()
{
    connect(m_take, &QPushButton::clicked, this, [this] { m_dialogs.take(m_sandbox); });
    connect(m_delete, &QPushButton::clicked, this, [this] { m_dialogs.remove(m_sandbox, m_chosen); });
    connect(m_restore, &QPushButton::clicked, this, [this] {
        m_dialogs.restore(
            m_sandbox, m_chosen, titleOf(m_chosen), [this](const api::SnapshotRestore::Reply& restored) {
                if (!restored.notRestarted.empty())
                    m_notice->complain(tr("It is restored, but did not start again.") + ' ' +
                                       sentence(restored.notRestarted));
                else if (!restored.backup.empty())
                    m_notice->inform(
                        tr("Restored. To take that back, restore “%1”.").arg(shown(restored.backup)));
            });
    });
    connect(m_fork, &QPushButton::clicked, this, [this] {
        m_dialogs.fork(m_sandbox, m_chosen, titleOf(m_chosen), [this](const api::Sandbox& fork) {
            m_notice->inform(tr("The fork %1 is in the sidebar, ready to start.").arg(shown(fork.name)));
        });
    });
}

void SnapshotsView::setSandbox(const api::Sandbox& sandbox)
{
    if (std::exchange(m_sandbox, sandbox).name != sandbox.name) {
        m_snapshots = {};
        m_revisions.clear();
        m_loading.reset();
        m_chosen = m_later = "now";
        m_earlier = "start";
        m_rows->show({}, *m_timeline, {});
        m_notice->hide();
    }
    reload();
}

void SnapshotsView::showEvent(QShowEvent* /*event*/)
{
    m_revisions.clear();
    reload();
}

void SnapshotsView::reload()
{
    if (!isVisible() || m_sandbox.name.empty())
        return;
    QString revisions;
    for (const auto& sandbox : m_state.allSandboxes())
        if (sandbox.project == m_sandbox.project)
            revisions += QString("%1 %2 %3\n")
                             .arg(wireOf(sandbox.name), api::nameOf(sandbox.state))
                             .arg(sandbox.revision);
    if (std::exchange(m_revisions, revisions) == revisions)
        return;
    m_loading = std::make_unique<QObject>();
    m_api.call(api::SnapshotList{m_sandbox.name}, m_loading.get(),
               [this](const Result<api::SnapshotList::Reply>& reply) {
                   if (reply)
                       m_snapshots = *reply;
                   else if (m_api.isConnected())
                       m_notice->complain(sentence(reply.error()));
                   showPoints();
                   compare();
               });
}

QList<KeyedRows::Row> SnapshotsView::points() const
{
    using theme::Color;
    using theme::Font;
    QList<KeyedRows::Row> rows;
    const auto add = [&](const QString& point, const Cell& title, const QString& when, qint64 files) {
        rows.append({point,
                     {title,
                      {when, Font::Body, Color::Muted},
                      {QLocale().toString(files), Font::Body, Color::Muted}}});
    };
    add("now", {tr("Now"), Font::Strong, Color::Text, Symbol::Dot, Color::Good}, {}, m_sandbox.changes);
    for (auto at = std::ssize(m_snapshots) - 1; at >= 0; --at) {
        const auto& snapshot = m_snapshots[at];
        const bool own = snapshot.reason == api::SnapshotReason::User;
        add(wireOf(snapshot.tag),
            {shown(snapshot.tag), Font::Body, own ? Color::Text : Color::Muted,
             own ? Symbol::Dot : Symbol::Ring, own ? Color::Accent : Color::Muted},
            shownMoment(snapshot.time), static_cast<qint64>(snapshot.changes));
    }
    add("start", {tr("Start"), Font::Strong, Color::Text, Symbol::Square}, shownMoment(m_sandbox.created), 0);
    for (const auto& other : m_state.sandboxesIn(m_sandbox.project)) {
        if (other.name == m_sandbox.name || other.state == api::SandboxState::Starting)
            continue;
        const auto kind = isForkOf(other, m_sandbox)   ? tr("Fork %1")
                          : isForkOf(m_sandbox, other) ? tr("Source %1")
                                                       : tr("Sandbox %1");
        add(wireOf(other.name) + ":now",
            {kind.arg(shown(other.name)), Font::Body, Color::Text, Symbol::Right}, shownMoment(other.created),
            other.changes);
    }
    return rows;
}

void SnapshotsView::showPoints()
{
    const auto rows = points();
    const auto keep = [&](QString& point, const char* otherwise) {
        if (std::ranges::count(rows, point, &KeyedRows::Row::key) == 0)
            point = otherwise;
    };
    keep(m_chosen, "now");
    keep(m_earlier, "start");
    keep(m_later, "now");
    m_rows->show(rows, *m_timeline, m_chosen);
    for (auto* box : {m_from, m_to}) {
        if (box->view()->isVisible())
            continue;
        box->clear();
        for (const auto& row : rows)
            box->addItem(row.cells.first().text, row.key);
    }
}

void SnapshotsView::choose(const QString& point)
{
    m_chosen = point;
    m_earlier = isOfAnother(point) ? "now" : point == "now" ? "start" : point;
    m_later = isOfAnother(point) ? point : "now";
    if (isOfAnother(point))
        m_sideBySide->setChecked(true);
    compare();
}

void SnapshotsView::compare()
{
    const bool own = !isOfAnother(m_chosen);
    m_fork->setEnabled(own);
    m_restore->setEnabled(own && m_chosen != "now");
    m_delete->setEnabled(own && m_chosen != "now" && m_chosen != "start");
    for (const auto& [box, point] : {std::pair{m_from, m_earlier}, {m_to, m_later}})
        if (!box->view()->isVisible())
            box->setCurrentIndex(box->findData(point));
    m_comparison->compare({.sandbox = m_sandbox.name, .from = bytesOf(m_earlier), .to = bytesOf(m_later)});
}

QString SnapshotsView::titleOf(const QString& point) const
{
    return m_from->itemText(m_from->findData(point));
}

} // namespace paddock::ui
