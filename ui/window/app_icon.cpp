#include "ui/window/app_icon.h"

#include <QPainter>
#include <QSvgRenderer>

/// The linker would leave a static library's resources out. The macro works only outside a namespace.
static void linkIcons()
{
    Q_INIT_RESOURCE(icons);
}

namespace paddock::ui {

QIcon appIcon()
{
    linkIcons();
    // Rendered here, because Qt's SVG icon plug-in is a separate package in some distributions.
    QSvgRenderer drawing(QStringLiteral(":/icons/paddock.svg"));
    QIcon icon;
    for (const int size : {16, 32, 48, 64, 96, 128, 256}) {
        QPixmap pixmap(size, size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        drawing.render(&painter);
        painter.end();
        icon.addPixmap(pixmap);
    }
    return icon;
}

} // namespace paddock::ui
