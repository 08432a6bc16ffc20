#include "ui/review/file_model.h"

#include "ui/kit/wording.h"

namespace paddock::ui {

FileModel::FileModel(ReviewState& review, QObject* parent) : QAbstractListModel(parent), m_review(review)
{
    connect(&review, &ReviewState::changesChanged, this, &FileModel::rebuild);
    connect(&review, &ReviewState::marksChanged, this, &FileModel::showMarks);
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

FileModel::Row FileModel::fileRow(const QString& path, qsizetype prefix, int depth) const
{
    const Change& change = *m_review.find(path);
    Row row{Row::File, path, path.mid(prefix), depth, {path}};
    if (change.conflict)
        row.warning = tr("Conflicts with your own edit");
    else if (!change.flags.isEmpty())
        row.warning = change.flags.first();
    return row;
}

/// `paths` are sorted, and share their first `prefix` characters. A folder gets a row if it holds several
/// changes, and takes in the folders beneath it that hold them all.
void FileModel::addTree(std::vector<Row>& rows, const QStringList& paths, qsizetype prefix, int depth,
                        bool visible)
{
    QStringList files;
    for (qsizetype first = 0, end = 1; first < paths.size(); first = end++) {
        const QString folder = paths[first].left(paths[first].indexOf('/', prefix) + 1);
        while (!folder.isEmpty() && end < paths.size() && paths[end].startsWith(folder))
            ++end;
        if (end - first == 1) {
            files << paths[first];
            continue;
        }
        const auto alike = std::ranges::mismatch(paths[first], paths[end - 1]).in1 - paths[first].begin();
        const QString key = paths[first].left(paths[first].lastIndexOf('/', alike - 1) + 1);
        const QStringList inside = paths.mid(first, end - first);
        if (visible)
            rows.push_back({Row::Folder, key, key.mid(prefix).chopped(1), depth, inside});
        addTree(rows, inside, key.size(), depth + 1, visible && !m_folded.contains(key));
    }
    m_order += files;
    for (const auto& path : visible ? files : QStringList())
        rows.push_back(fileRow(path, prefix, depth));
}

void FileModel::rebuild()
{
    std::vector<Row> rows;
    m_order.clear();
    QStringList flagged;
    QStringList plain;
    QStringList ignored;
    for (const Change& change : m_review.changes()) {
        if (change.path.contains(m_filter, Qt::CaseInsensitive))
            (change.ignored ? ignored : !change.flags.isEmpty() ? flagged : plain) << change.path;
    }
    const auto addFlat = [&](const QString& key, const QString& title, const QStringList& paths) {
        if (!paths.isEmpty())
            rows.push_back({Row::Section, key, title});
        for (const auto& path : paths)
            rows.push_back(fileRow(path, 0, 0));
        m_order += paths;
    };
    addFlat("/flagged", tr("Look first"), flagged);
    if (!plain.isEmpty())
        rows.push_back({Row::Section, "/changes", changesTitle(), 0, plain});
    addTree(rows, plain, 0, 0, true);
    addFlat("/ignored", tr("Ignored"), ignored);
    if (!m_review.notes().isEmpty()) {
        rows.push_back({Row::Section, "/notes", tr("Not exported")});
        for (const auto& note : m_review.notes())
            rows.push_back({Row::Note, "/note/" + note, note});
    }

    const auto sameShape = [](const Row& one, const Row& other) {
        return one.key == other.key && one.warning.isEmpty() == other.warning.isEmpty();
    };
    if (!std::ranges::equal(rows, m_rows, sameShape)) {
        beginResetModel();
        m_rows = std::move(rows);
        endResetModel();
    } else if (!rows.empty()) {
        m_rows = std::move(rows);
        emit dataChanged(index(0), index(rowCount() - 1));
    }
}

QString FileModel::changesTitle() const
{
    int total = 0;
    int viewed = 0;
    for (const Change& change : m_review.changes()) {
        total += change.ignored ? 0 : 1;
        viewed += !change.ignored && m_review.isViewed(change) ? 1 : 0;
    }
    return tr("Changes · %1 of %2 viewed").arg(QLocale().toString(viewed), QLocale().toString(total));
}

void FileModel::showMarks()
{
    if (const int title = rowOf("/changes"); title >= 0)
        m_rows[title].label = changesTitle();
    if (!m_rows.empty())
        emit dataChanged(index(0), index(rowCount() - 1));
}

int FileModel::rowOf(const QString& key) const
{
    const auto found = std::ranges::find(m_rows, key, &Row::key);
    return found == m_rows.end() ? -1 : static_cast<int>(found - m_rows.begin());
}

int FileModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

Qt::CheckState FileModel::choiceOf(const Row& row) const
{
    std::optional<Qt::CheckState> common;
    for (const auto& path : row.paths) {
        const Change* change = m_review.find(path);
        const auto choice = change ? m_review.choice(*change) : Qt::Unchecked;
        if (common.value_or(choice) != choice)
            return Qt::PartiallyChecked;
        common = choice;
    }
    return common.value_or(Qt::Unchecked);
}

QString FileModel::spoken(const Row& row) const
{
    const Change* change = row.kind == Row::File ? m_review.find(row.key) : nullptr;
    if (!change)
        return row.kind == Row::Folder ? shown(bytesOf(row.key)) : row.label;
    QStringList parts{shown(bytesOf(change->path)), api::nameOf(change->status)};
    if (!row.warning.isEmpty())
        parts << row.warning;
    if (m_review.changedSinceSeen(*change))
        parts << tr("Changed since you looked");
    if (m_review.isViewed(*change))
        parts << tr("viewed");
    return parts.join(", ");
}

QVariant FileModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Row& here = row(index.row());
    if (role == Qt::DisplayRole)
        return here.kind == Row::File || here.kind == Row::Folder ? shown(bytesOf(here.label)) : here.label;
    if (role == Qt::AccessibleTextRole)
        return spoken(here);
    if (role == Qt::ToolTipRole && here.kind != Row::Section)
        return plainToolTip(spoken(here));
    if (role == Qt::CheckStateRole && !here.paths.isEmpty())
        return choiceOf(here);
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
