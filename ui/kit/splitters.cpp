#include "ui/kit/splitters.h"

#include <QSplitter>

namespace paddock::ui {

void rememberSplitter(QSplitter* splitter, const QString& name)
{
    splitter->restoreState(QByteArray::fromBase64(splitterPositions().value(name).toString().toLatin1()));
    QObject::connect(splitter, &QSplitter::splitterMoved, splitter, [splitter, name] {
        splitterPositions()[name] = QString::fromLatin1(splitter->saveState().toBase64());
    });
}

QJsonObject& splitterPositions()
{
    static QJsonObject positions;
    return positions;
}

} // namespace paddock::ui
