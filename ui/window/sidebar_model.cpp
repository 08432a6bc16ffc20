#include "ui/window/sidebar_model.h"

#include "ui/client/pull_status.h"
#include "ui/kit/wording.h"

#include <QTimer>
#include <algorithm>
#include <set>

namespace paddock::ui {

SidebarModel::SidebarModel(const State& state, QObject* parent) : QAbstractListModel(parent), m_state(state)
{
    connect(&state, &State::projectsChanged, this, &SidebarModel::update);
    connect(&state, &State::sandboxesChanged, this, &SidebarModel::update);
    auto* ageing = new QTimer(this);
    connect(ageing, &QTimer::timeout, this, &SidebarModel::update);
    ageing->start(std::chrono::seconds(20));
    update();
}

QModelIndex SidebarModel::indexOf(const Place& place) const
{
    const auto found = std::ranges::find(m_rows, place, &Row::place);
    return found == m_rows.end() ? QModelIndex() : index(static_cast<int>(found - m_rows.begin()));
}

int SidebarModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

QVariant SidebarModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto& row = at(index);
    switch (role) {
    case Qt::DisplayRole:
        return row.title;
    case Qt::AccessibleDescriptionRole:
        return row.toolTip;
    case Qt::ToolTipRole:
        return plainToolTip(row.toolTip);
    default:
        return {};
    }
}

void SidebarModel::reveal(const Place& place)
{
    const auto* sandbox =
        place.kind == Place::Kind::Sandbox ? m_state.findSandbox(bytesOf(place.key)) : nullptr;
    const auto task = place.kind == Place::Kind::Overview ? place.key
                      : sandbox                           ? wireOf(sandbox->attemptOf)
                                                          : QString();
    if (task.isEmpty() || m_open.contains(task))
        return;
    m_open << task;
    update();
}

void SidebarModel::toggle(const QModelIndex& index)
{
    if (const auto task = at(index).place.key; !m_open.remove(task))
        m_open << task;
    update();
}

SidebarModel::Row SidebarModel::rowFor(const api::Sandbox& sandbox) const
{
    Row row{.place = {Place::Kind::Sandbox, wireOf(sandbox.name)},
            .title = Status::titleOf(sandbox),
            .who = shown(sandbox.program),
            .status = Status::of(sandbox, m_state.isCalling(sandbox.name)),
            .waiting = sandbox.waiting};
    const auto& status = row.status;
    const auto lines = Status::linesOf(sandbox, theme::Font::Small);
    const auto files = counted(sandbox.changes, tr("1 file"), tr("%1 files"));
    row.news = {{status.word, theme::Font::Small, status.asks() ? status.ink : theme::Color::Muted}};
    if (const auto& pull = sandbox.pullRequest) {
        row.who = PullStatus::numberOf(*pull);
        if (status.symbol == Symbol::Tick || status.symbol == Symbol::Ring)
            row.news = {PullStatus::headlineOf(*pull, theme::Font::Small)};
    }
    if (sandbox.changes > 0)
        row.news << Span{" · "} << (lines.isEmpty() ? QList<Span>{{files}} : lines);

    QStringList facts{shown(sandbox.program), status.word, status.detail, status.age,
                      status.unread ? tr("unread") : ""};
    facts.removeAll(QString());
    QStringList tip{row.title, shown(sandbox.name), facts.join(" · ")};
    tip.removeDuplicates();
    if (sandbox.changes > 0)
        tip << (tr("%1 changed").arg(files) + ' ' + joined(lines)).trimmed();
    if (sandbox.pullRequest)
        tip << PullStatus::summaryOf(*sandbox.pullRequest);
    row.toolTip = tip.join('\n');
    return row;
}

QList<SidebarModel::Row> SidebarModel::rowsForAttempts(const std::vector<api::Sandbox>& attempts) const
{
    const auto task = wireOf(attempts.front().attemptOf);
    QList<Row> rows;
    for (const auto& attempt : attempts) {
        Row row = rowFor(attempt);
        row.title = std::exchange(row.who, shown(attempt.name));
        row.isAttempt = true;
        rows << row;
    }
    Row all{.place = {Place::Kind::Overview, task},
            .title = Status::titleOf(attempts.front()),
            .who = tr("%1 attempts").arg(rows.size()),
            .status = std::ranges::min(rows, {}, [](const Row& row) { return row.status.urgency; }).status,
            .isOpen = m_open.contains(task)};
    qsizetype alike = 0;
    for (const auto& row : std::as_const(rows)) {
        alike += row.status.word == all.status.word ? 1 : 0;
        all.waiting += row.waiting;
        all.status.unread = all.status.unread || row.status.unread;
    }
    all.news = {{QString::number(alike) + ' ' + all.status.word, theme::Font::Small,
                 all.status.asks() ? all.status.ink : theme::Color::Muted}};
    all.toolTip = all.title + '\n' + all.who + " · " + joined(all.news);
    return all.isOpen ? QList<Row>{all} + rows : QList<Row>{all};
}

QList<SidebarModel::Row> SidebarModel::wantedRows() const
{
    QList<Row> rows;
    for (const auto& project : m_state.allProjects()) {
        const std::string& path = project.path;
        rows << Row{.place = {Place::Kind::Project, wireOf(path)},
                    .title = shown(project.name),
                    .toolTip = shownPath(path)};
        const auto sandboxes = m_state.sandboxesIn(path);
        std::set<std::string> tasks;
        for (const auto& sandbox : sandboxes) {
            if (!sandbox.pool.empty())
                continue;
            if (!m_state.hasRivals(sandbox)) {
                rows << rowFor(sandbox);
            } else if (tasks.insert(sandbox.attemptOf).second) {
                std::vector<api::Sandbox> attempts;
                std::ranges::copy_if(sandboxes, std::back_inserter(attempts), [&](const api::Sandbox& other) {
                    return other.attemptOf == sandbox.attemptOf;
                });
                rows << rowsForAttempts(attempts);
            }
        }
    }
    return rows;
}

void SidebarModel::update()
{
    // Only the stretch between the rows that stayed at both ends is replaced, so the scroll position holds.
    const auto wanted = wantedRows();
    const int before = rowCount();
    const int after = static_cast<int>(wanted.size());
    int head = 0;
    int tail = 0;
    while (head < std::min(before, after) && m_rows[head].place == wanted[head].place)
        ++head;
    while (head + tail < std::min(before, after) &&
           m_rows[before - 1 - tail].place == wanted[after - 1 - tail].place)
        ++tail;

    m_updating = true;
    if (head + tail < before) {
        beginRemoveRows({}, head, before - tail - 1);
        m_rows.remove(head, before - tail - head);
        endRemoveRows();
    }
    const bool grows = head + tail < after;
    if (grows)
        beginInsertRows({}, head, after - tail - 1);
    m_rows = wanted;
    if (grows)
        endInsertRows();
    if (after > 0)
        emit dataChanged(index(0), index(after - 1));
    m_updating = false;
    emit updated();
}

} // namespace paddock::ui
