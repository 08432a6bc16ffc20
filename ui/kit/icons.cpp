#include "ui/kit/icons.h"

#include "ui/kit/painting.h"

#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

/// The linker would leave a static library's resources out. The macro works only outside a namespace.
static void linkDrawings()
{
    Q_INIT_RESOURCE(drawings);
}

namespace paddock::ui {
namespace {

QPixmap renderedIcon(const QString& name, int pixels, const QColor& ink, int degrees = 0)
{
    const auto key = QString("icon %1 %2 %3 %4").arg(name).arg(pixels).arg(ink.rgba()).arg(degrees);
    QPixmap pixmap;
    if (pixels <= 0 || QPixmapCache::find(key, &pixmap))
        return pixmap;
    linkDrawings();
    pixmap = QPixmap(pixels, pixels);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    const qreal half = pixels / 2.0;
    painter.translate(half, half);
    painter.rotate(degrees);
    QSvgRenderer(":/icons/" + name + ".svg").render(&painter, QRectF(-half, -half, pixels, pixels));
    painter.resetTransform();
    painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
    painter.fillRect(pixmap.rect(), ink);
    painter.end();
    QPixmapCache::insert(key, pixmap);
    return pixmap;
}

class TintedIcon : public QIconEngine {
public:
    explicit TintedIcon(QString name) : m_name(std::move(name)) {}

    QIconEngine* clone() const override { return new TintedIcon(m_name); }
    QString iconName() override { return m_name; }
    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        drawIcon(*painter, area, m_name, inkFor(mode));
    }
    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        return renderedIcon(m_name, std::min(size.width(), size.height()), inkFor(mode));
    }

private:
    static QColor inkFor(QIcon::Mode mode)
    {
        return theme::color(mode == QIcon::Disabled ? theme::Color::Muted : theme::Color::Text);
    }

    QString m_name;
};

} // namespace

QIcon icon(const QString& name)
{
    return QIcon(new TintedIcon(name));
}

void drawIcon(QPainter& painter, const QRect& area, const QString& name, const QColor& ink, int degrees)
{
    // An even size, copied to whole pixels of the screen: anything else would blur it.
    const auto toScreen = painter.deviceTransform();
    const int pixels = 2 * qRound(symbolWidth() * toScreen.m11() / 2);
    const QPoint corner = (toScreen.map(QRectF(area).center()) - QPointF(pixels, pixels) / 2).toPoint();
    painter.drawPixmap(toScreen.inverted().mapRect(QRectF(corner, QSizeF(pixels, pixels))),
                       renderedIcon(name, pixels, ink, degrees), QRectF(0, 0, pixels, pixels));
}

} // namespace paddock::ui
