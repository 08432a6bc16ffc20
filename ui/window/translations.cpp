#include "ui/window/translations.h"

#include <QCoreApplication>
#include <QLibraryInfo>
#include <QStandardPaths>
#include <QTranslator>
#include <memory>

namespace paddock::ui {

void installTranslations(const QLocale& locale)
{
    const auto install = [&](const QString& name, const QString& folder) {
        auto translator = std::make_unique<QTranslator>(qApp);
        return translator->load(locale, name, "_", folder) &&
               QCoreApplication::installTranslator(translator.release());
    };
    auto folders = QStandardPaths::standardLocations(QStandardPaths::GenericDataLocation);
    folders.insert(1, QCoreApplication::applicationDirPath() + "/../../share"); // It is in libexec/paddock.
    if (std::ranges::any_of(folders, [&](const QString& folder) {
            return install("paddock", folder + "/paddock/translations");
        }))
        install("qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath));
}

} // namespace paddock::ui
