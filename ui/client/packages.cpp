#include "ui/client/packages.h"

#include "ui/kit/wording.h"

#include <QCoreApplication>
#include <QStringList>

namespace paddock::ui {
namespace {

struct PackageWords {
    Q_DECLARE_TR_FUNCTIONS(PackageWords)
};

} // namespace

QString shownPackages(const api::PackageCounts& counts)
{
    QStringList parts;
    if (counts.added > 0)
        parts << counted(counts.added, PackageWords::tr("1 new package"),
                         PackageWords::tr("%1 new packages"));
    if (counts.changed > 0)
        parts << (parts.isEmpty() ? counted(counts.changed, PackageWords::tr("1 package changed"),
                                            PackageWords::tr("%1 packages changed"))
                                  : PackageWords::tr("%1 changed").arg(counts.changed));
    if (counts.removed > 0)
        parts << (parts.isEmpty() ? counted(counts.removed, PackageWords::tr("1 package removed"),
                                            PackageWords::tr("%1 packages removed"))
                                  : PackageWords::tr("%1 removed").arg(counts.removed));
    if (counts.unreadFiles > 0)
        parts << counted(counts.unreadFiles, PackageWords::tr("1 unreadable lock file"),
                         PackageWords::tr("%1 unreadable lock files"));
    return parts.join(QStringLiteral(", "));
}

} // namespace paddock::ui
