#include "ui/review/change.h"

#include "ui/kit/wording.h"

#include <QCoreApplication>
#include <QJsonArray>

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

Change Change::from(const QJsonObject& object)
{
    Change change{.path = object["path"].toString(),
                  .oldPath = object["old_path"].toString(),
                  .status = object["status"].toString(),
                  .version = object["version"].toString(),
                  .oldMode = object["old_mode"].toString(),
                  .newMode = object["new_mode"].toString(),
                  .oldSize = object["old_size"].toInteger(),
                  .newSize = object["new_size"].toInteger(),
                  .added = object["added"].toInt(),
                  .removed = object["removed"].toInt(),
                  .summary = shown(object["summary"]),
                  .ignored = object["ignored"].toBool(),
                  .files = object["files"].toInteger(1),
                  .selected = object["selected"].toBool(),
                  .conflict = object["conflict"].toBool()};
    for (const QJsonValue flag : object["flags"].toArray())
        change.flags << shown(flag["message"]);
    for (const QJsonValue hunk : object["hunks"].toArray())
        change.hunks << hunk["id"].toString();
    return change;
}

QString Change::letter() const
{
    return status.left(1).toUpper();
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
        parts << ChangeWords::tr("Renamed from %1").arg(shown(oldPath));
    const QString before = ChangeWords::kindOf(oldMode);
    const QString after = ChangeWords::kindOf(newMode);
    if (ignored)
        parts << ChangeWords::tr("Ignored by the project");
    else if (status == "added")
        parts << ChangeWords::tr("New %1").arg(after);
    else if (status == "deleted")
        parts << ChangeWords::tr("Deleted %1").arg(before);
    else if (before != after)
        parts << ChangeWords::tr("Changed from %1 to %2").arg(before, after);
    else if (oldMode != newMode)
        parts << ChangeWords::tr("Permissions changed from %1 to %2").arg(oldMode.right(3), newMode.right(3));
    return parts.join(QStringLiteral(" · "));
}

} // namespace paddock::ui
