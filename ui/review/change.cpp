#include "ui/review/change.h"

#include "ui/kit/wording.h"
#include "ui/review/large_values.h"

#include <QCoreApplication>

namespace paddock::ui {
namespace {

struct ChangeWords {
    Q_DECLARE_TR_FUNCTIONS(Change)
public:
    static QString kindOf(const QString& mode)
    {
        if (mode == "120000")
            return tr("symbolic link");
        if (mode.startsWith("04"))
            return tr("folder");
        return (mode.toInt(nullptr, 8) & 0100) != 0 ? tr("executable file") : tr("file");
    }
};

} // namespace

Change Change::from(const api::Change& change)
{
    Change result{.path = wireOf(change.path),
                  .oldPath = wireOf(change.oldPath),
                  .status = change.status,
                  .version = wireOf(change.version),
                  .newVersion = wireOf(change.newVersion),
                  .oldMode = wireOf(change.oldMode),
                  .newMode = wireOf(change.newMode),
                  .oldSize = static_cast<qint64>(change.oldSize),
                  .newSize = static_cast<qint64>(change.newSize),
                  .added = change.added,
                  .removed = change.removed,
                  .summary = shown(change.summary),
                  .ignored = change.ignored,
                  .files = static_cast<qint64>(change.files),
                  .selected = change.selected,
                  .conflict = change.conflict};
    for (const auto& flag : change.flags)
        result.flags << shown(flag.message);
    for (const auto& hunk : change.hunks)
        result.hunks << wireOf(hunk.id);
    if (change.dependencies)
        result.dependencies.changes =
            QList<api::DependencyChange>(change.dependencies->begin(), change.dependencies->end());
    result.dependencies.note = shown(change.dependencyNote);
    result.dependencies.explainAllLines = change.unexplainedLines == 0 && change.dependencyNote.empty();
    return result;
}

QString Change::letter() const
{
    return QString(api::nameOf(status)).left(1).toUpper();
}

QStringList Change::warnings() const
{
    return conflict ? QStringList(ChangeWords::tr("Conflicts with another edit")) + flags : flags;
}

bool Change::isImage() const
{
    static const QStringList endings{"png", "jpg", "jpeg", "gif", "webp", "bmp"};
    return !summary.isEmpty() && !ignored && endings.contains(path.section('.', -1), Qt::CaseInsensitive);
}

QString Change::particulars() const
{
    QStringList parts;
    if (!oldPath.isEmpty())
        parts << ChangeWords::tr("Renamed from %1").arg(shown(bytesOf(oldPath)));
    const QString before = ChangeWords::kindOf(oldMode);
    const QString after = ChangeWords::kindOf(newMode);
    if (ignored)
        parts << ChangeWords::tr("Ignored by the project");
    else if (status == api::ChangeStatus::Added)
        parts << ChangeWords::tr("New %1").arg(after);
    else if (status == api::ChangeStatus::Deleted)
        parts << ChangeWords::tr("Deleted %1").arg(before);
    else if (before != after)
        parts << ChangeWords::tr("Changed from %1 to %2").arg(before, after);
    else if (oldMode != newMode)
        parts << ChangeWords::tr("Permissions changed from %1 to %2").arg(oldMode.right(3), newMode.right(3));
    return parts.join(QStringLiteral(" · "));
}

std::shared_ptr<const ChangeList> ChangeList::of(std::vector<Change> changes)
{
    ChangeList list{std::move(changes)};
    const auto size = std::ssize(list.changes);
    list.indexes.reserve(size);
    for (int index = 0; index < size; ++index)
        list.indexes[list.changes[index].path] = index;
    return shareValue(std::move(list), size > largeList);
}

std::function<std::shared_ptr<const ChangeList>()>
ChangeList::maker(std::vector<api::Change> changes, const QString& version,
                  std::shared_ptr<const ChangeList> flagged)
{
    return [given = std::make_shared<std::vector<api::Change>>(std::move(changes)), version,
            flagged = std::move(flagged)] {
        std::vector<Change> made;
        made.reserve(given->size());
        for (const auto& each : std::exchange(*given, {})) {
            Change& change = made.emplace_back(Change::from(each));
            if (change.version.isEmpty())
                change.version = version;
            if (const Change* other = flagged ? flagged->find(change.path) : nullptr) {
                change.flags = other->flags;
                change.conflict = other->conflict;
            }
        }
        return of(std::move(made));
    };
}

const Change* ChangeList::find(const QString& path) const
{
    const int index = indexes.value(path, -1);
    return index < 0 ? nullptr : &changes[index];
}

} // namespace paddock::ui
