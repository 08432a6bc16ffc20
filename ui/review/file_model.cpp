#include "ui/review/file_model.h"

#include "ui/kit/background.h"
#include "ui/kit/wording.h"
#include "ui/review/large_values.h"

#include <algorithm>

namespace paddock::ui {

FileModel::FileModel(ShownChanges& changes, QObject* parent)
    : QAbstractListModel(parent), m_changes(changes), m_review(changes.review())
{
    connect(&changes, &ShownChanges::changed, this, &FileModel::rebuild);
    connect(&m_review, &ReviewState::marksChanged, this, &FileModel::showMarks);
}

void FileModel::setFilter(const QString& text)
{
    m_filter = text;
    rebuild();
}

void FileModel::setFolded(const QString& key, bool folded)
{
    if (folded)
        m_folded.insert(key);
    else
        m_folded.remove(key);
    rebuild();
}

void FileModel::reveal(const QString& path)
{
    if (rowOf(path) < 0 &&
        m_folded.removeIf([&](const QString& folder) { return path.startsWith(folder); }) > 0)
        rebuild();
}

void FileModel::rebuild()
{
    const Outline::Source source{
        m_changes.list(), m_changes.source().isReview ? m_review.notes() : QStringList(), m_filter, m_folded};
    if (std::ssize(source.list->changes) <= largeList) {
        m_building.reset();
        return take(Outline::of(source));
    }
    m_isStale = m_building != nullptr;
    if (m_isStale)
        return;
    m_building = std::make_unique<QObject>();
    inBackground(
        m_building.get(), [source] { return Outline::of(source); },
        [this](const std::shared_ptr<const Outline>& outline) {
            m_building.release()->deleteLater();
            if (m_isStale)
                rebuild();
            // A shorter list may have been taken meanwhile.
            if (m_building || std::ssize(m_changes.list()->changes) > largeList)
                take(outline);
        });
}

void FileModel::take(std::shared_ptr<const Outline> outline)
{
    m_choices.clear();
    if (outline->hasShapeOf(*m_outline)) {
        m_outline = std::move(outline);
        showMarks();
    } else {
        beginResetModel();
        m_outline = std::move(outline);
        m_choices.clear();
        endResetModel();
    }
    emit rebuilt();
}

QString FileModel::changesTitle() const
{
    if (!m_changes.source().isReview)
        return counted(m_outline->unignored, tr("1 file"), tr("%1 files"));
    return tr("Changes · %1 of %2 viewed")
        .arg(QLocale().toString(m_review.viewedCount()), QLocale().toString(m_outline->unignored));
}

void FileModel::showMarks()
{
    m_choices.clear();
    if (rowCount() > 0)
        emit dataChanged(index(0), index(rowCount() - 1));
}

int FileModel::rowOf(const QString& key) const
{
    return m_outline->rowByKey.value(key, -1);
}

int FileModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_outline->rows.size());
}

std::optional<Qt::CheckState> FileModel::choiceOf(const Row& row) const
{
    if (const auto known = m_choices.constFind(row.key); known != m_choices.cend())
        return *known;
    std::optional<Qt::CheckState> common;
    for (const auto& path : row.paths) {
        if (const Change* change = m_review.find(path)) {
            const auto choice = m_review.choice(*change);
            common = common.value_or(choice) == choice ? choice : Qt::PartiallyChecked;
        }
    }
    if (row.paths.size() > 1)
        m_choices[row.key] = common;
    return common;
}

bool FileModel::isExported(const QString& path) const
{
    const api::Sandbox& sandbox = m_review.sandbox();
    if (m_changes.scope() != ShownChanges::Scope::Everything || sandbox.exports == 0)
        return false;
    // The review has no row for a worktree's file either: it lies in an ignored folder, or in no repository.
    for (QString above = path; !above.isEmpty(); above = above.section('/', 0, -2))
        if (const Change* change = m_review.find(above); change && (above == path || change->ignored))
            return false;
    return !path.startsWith("../") || std::ranges::any_of(sandbox.with, [&](const api::Sibling& sibling) {
        return path.startsWith(wireOf(sibling.path) + '/');
    });
}

QString FileModel::labelOf(const Row& row) const
{
    return row.key == Outline::changesKey ? changesTitle() : row.label;
}

QString FileModel::spoken(const Row& row) const
{
    const Change* change = row.kind == Row::File ? m_changes.find(row.key) : nullptr;
    if (!change)
        return row.kind == Row::Folder ? shown(bytesOf(row.key)) : labelOf(row);
    QStringList parts{shown(bytesOf(change->path)), api::nameOf(change->status)};
    if (!row.warning.isEmpty())
        parts << row.warning;
    if (isExported(row.key))
        parts << tr("exported");
    const Change* unexported = m_review.find(row.key);
    if (unexported && m_review.changedSinceSeen(*unexported))
        parts << tr("Changed since you looked");
    if (unexported && m_review.isViewed(*unexported))
        parts << tr("viewed");
    return parts.join(", ");
}

QVariant FileModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Row& here = row(index.row());
    if (role == Qt::DisplayRole)
        return here.kind == Row::File || here.kind == Row::Folder ? shown(bytesOf(here.label))
                                                                  : labelOf(here);
    if (role == Qt::AccessibleTextRole)
        return spoken(here);
    if (role == Qt::ToolTipRole && here.kind != Row::Section)
        return plainToolTip(spoken(here));
    if (const auto choice = role == Qt::CheckStateRole ? choiceOf(here) : std::nullopt)
        return *choice;
    return {};
}

bool FileModel::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (role != Qt::CheckStateRole || !flags(index).testFlag(Qt::ItemIsUserCheckable))
        return false;
    m_review.choose(row(index.row()).paths, value.toInt() == Qt::Checked);
    return true;
}

Qt::ItemFlags FileModel::flags(const QModelIndex& index) const
{
    if (!index.isValid() || row(index.row()).paths.isEmpty())
        return {};
    return Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemIsUserCheckable;
}

} // namespace paddock::ui
