#pragma once

#include <QAbstractItemDelegate>

namespace paddock::ui {

/// Draws the rows of a FileModel. Its parent is the view.
class FileDelegate : public QAbstractItemDelegate {
    Q_OBJECT
public:
    using QAbstractItemDelegate::QAbstractItemDelegate;

    /// Where a row that is drawn in `area` has its tick box.
    static QRect boxRect(const QRect& area, const QModelIndex& index);

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

} // namespace paddock::ui
