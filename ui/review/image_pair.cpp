#include "ui/review/image_pair.h"

#include "core/base/confined/picture.h"
#include "ui/kit/painting.h"
#include "ui/kit/wording.h"
#include "ui/review/change.h"

#include <QPainter>

namespace paddock::ui {
namespace {

/// Shows through where a picture is transparent.
QBrush chequerboard()
{
    constexpr int square = theme::space(2);
    QPixmap tile(2 * square, 2 * square);
    tile.fill(theme::color(theme::Color::Surface));
    QPainter painter(&tile);
    for (const int corner : {0, square})
        painter.fillRect(corner, corner, square, square, theme::color(theme::Color::Selection));
    painter.end();
    return tile;
}

} // namespace

Result<QImage> ImagePair::decode(std::string bytes)
{
    using Job = jobs::DecodePicture;
    // A worker for each picture, so that neither side can change how the other looks.
    const auto picture = TRY(confined::Worker(Job::program).ask(Job{std::move(bytes)}));
    if (!picture)
        return QImage();
    return QImage(reinterpret_cast<const uchar*>(picture->pixels.data()), static_cast<int>(picture->width),
                  static_cast<int>(picture->height), QImage::Format_ARGB32)
        .copy();
}

void ImagePair::setImages(const Change& change, const QImage& before, const QImage& after)
{
    m_sides.clear();
    QStringList captions;
    const auto add = [&](const QString& name, const QImage& image, qint64 bytes) {
        captions << (image.isNull() ? tr("%1: cannot be shown, %2").arg(name, shownSize(bytes))
                                    : tr("%1: %2 × %3, %4")
                                          .arg(name)
                                          .arg(image.width())
                                          .arg(image.height())
                                          .arg(shownSize(bytes)));
        m_sides.append({captions.last(), image});
    };
    if (!change.oldMode.isEmpty())
        add(tr("Before"), before, change.oldSize);
    if (!change.newMode.isEmpty())
        add(tr("After"), after, change.newSize);
    setAccessibleName(captions.join("; "));
    update();
}

void ImagePair::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);

    const int share = width() / std::max(static_cast<int>(m_sides.size()), 1);
    QRect area = QRect(0, 0, share, height())
                     .adjusted(theme::space(4), theme::space(3), -theme::space(4), -theme::space(4));
    for (const auto& [caption, image] : std::as_const(m_sides)) {
        const int captionHeight = fontMetrics().height() + theme::space(3);
        drawText(painter, {area.topLeft(), QSize(area.width(), captionHeight)}, caption, theme::Font::Small,
                 theme::Color::Muted);
        const QRect room = area.adjusted(0, captionHeight, 0, 0);
        const QRect picture(room.topLeft(),
                            image.size().scaled(room.size().boundedTo(image.size()), Qt::KeepAspectRatio));
        if (!image.isNull()) {
            painter.fillRect(picture.adjusted(-1, -1, 1, 1), theme::color(theme::Color::Border));
            painter.fillRect(picture, chequerboard());
            painter.drawImage(picture, image);
        }
        area.translate(share, 0);
    }
}

} // namespace paddock::ui
