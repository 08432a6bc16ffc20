#pragma once

#include "ui/kit/table.h"

namespace paddock::ui {

/// Shows the rows of an OverviewModel, and is as high as they are. A row's box, Ctrl or Shift with a click,
/// and Space choose it. Any other click, and Enter, open it.
class TaskTable : public Table {
    Q_OBJECT
public:
    explicit TaskTable(QAbstractItemModel* model, QWidget* parent = nullptr);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

signals:
    void opened(const QModelIndex& index);

protected:
    QItemSelectionModel::SelectionFlags selectionCommand(const QModelIndex& index,
                                                         const QEvent* event) const override;
    void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                 const QModelIndex& index) const override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    bool m_pressChose = false;
    bool m_byKeyboard = false;
};

} // namespace paddock::ui
