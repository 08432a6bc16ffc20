#include "ui/review/outline.h"

#include "ui/review/large_values.h"

#include <algorithm>

namespace paddock::ui {

void Outline::addFile(const Source& source, const QString& path, qsizetype prefix, int depth)
{
    rows.push_back(
        {Row::File, path, path.mid(prefix), depth, {path}, source.list->find(path)->warnings().value(0)});
}

/// `paths` are sorted, and share their first `prefix` characters. A folder gets a row if it holds several
/// changes, and takes in the folders beneath it that hold them all.
void Outline::addTree(const Source& source, const QStringList& paths, qsizetype prefix, int depth,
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
        addTree(source, inside, key.size(), depth + 1, visible && !source.folded.contains(key));
    }
    order += files;
    for (const auto& path : visible ? files : QStringList())
        addFile(source, path, prefix, depth);
}

std::shared_ptr<const Outline> Outline::of(const Source& source)
{
    Outline outline;
    auto& made = outline.rows;
    QStringList flagged;
    QStringList plain;
    QStringList ignored;
    for (const Change& change : source.list->changes) {
        outline.unignored += change.ignored ? 0 : 1;
        if (change.path.contains(source.filter, Qt::CaseInsensitive))
            (change.ignored ? ignored : !change.flags.isEmpty() ? flagged : plain) << change.path;
    }
    const auto addFlat = [&](const QString& key, const QString& title, const QStringList& paths) {
        if (!paths.isEmpty())
            made.push_back({Row::Section, key, title});
        for (const auto& path : paths)
            outline.addFile(source, path, 0, 0);
        outline.order += paths;
    };
    addFlat("/flagged", tr("Look first"), flagged);
    if (!plain.isEmpty())
        made.push_back({Row::Section, changesKey, {}, 0, plain});
    outline.addTree(source, plain, 0, 0, true);
    addFlat("/ignored", tr("Ignored"), ignored);
    if (!source.notes.isEmpty())
        made.push_back({Row::Section, "/notes", tr("Not exported")});
    for (const auto& note : source.notes)
        made.push_back({Row::Note, "/note/" + note, note});
    for (int row = 0; row < std::ssize(made); ++row)
        outline.rowByKey[made[row].key] = row;
    const bool isLarge = outline.order.size() > largeList;
    return shareValue(std::move(outline), isLarge);
}

bool Outline::hasShapeOf(const Outline& other) const
{
    return std::ranges::equal(rows, other.rows, [](const Row& one, const Row& another) {
        return one.key == another.key && one.warning.isEmpty() == another.warning.isEmpty();
    });
}

} // namespace paddock::ui
