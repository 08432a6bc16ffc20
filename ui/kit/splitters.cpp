#include "ui/kit/splitters.h"

#include <QSplitter>
#include <QTimer>

namespace paddock::ui {

void rememberSplitter(QSplitter* splitter, const QString& name)
{
    const auto restore = [splitter, name] {
        return splitter->restoreState(
            QByteArray::fromBase64(splitterPositions().value(name).toString().toLatin1()));
    };
    // The window makes most of its views before it reads the positions.
    if (!restore())
        QTimer::singleShot(0, splitter, restore);
    QObject::connect(splitter, &QSplitter::splitterMoved, splitter, [splitter, name] {
        splitterPositions()[name] = QString::fromLatin1(splitter->saveState().toBase64());
    });
}

QJsonObject& splitterPositions()
{
    static QJsonObject positions;
    return positions;
}

bool& prefersOnePage()
{
    static bool prefers = false;
    return prefers;
}

} // namespace paddock::ui
