#pragma once

#include "core/base/sys/result.h"

#include <QImage>
#include <QWidget>

namespace paddock::ui {

struct Change;

/// A picture before and after, side by side.
class ImagePair : public QWidget {
    Q_OBJECT
public:
    using QWidget::QWidget;

    /// Null unless the bytes are a common raster format of at most 32 million pixels. It waits for a
    /// worker, and fails if that does.
    static Result<QImage> decode(std::string bytes);
    void setImages(const Change& change, const QImage& before, const QImage& after);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Side {
        QString caption;
        QImage image;
    };
    QList<Side> m_sides;
};

} // namespace paddock::ui
