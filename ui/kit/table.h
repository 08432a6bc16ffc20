#pragma once

#include "ui/kit/painting.h"

#include <QTreeView>

namespace paddock::ui {

/// One cell of a Table.
struct Cell {
    QString text;
    theme::Font font = theme::Font::Body;
    theme::Color ink = theme::Color::Text;
    Symbol symbol = Symbol::None;
    theme::Color symbolInk = theme::Color::Muted;

    static constexpr int role = Qt::UserRole;
    /// What a model's data() answers for this cell.
    QVariant data(int wanted) const;
};

struct Column {
    QString title;
    /// In widths of a digit; 0 shares out what the others leave.
    int width = 0;
    Qt::Alignment alignment = Qt::AlignLeft;

    static constexpr int widthRole = Qt::UserRole;
    /// What a model's headerData() answers for this column.
    QVariant data(int wanted) const;
};

/// A read-only table or tree with ruled rows, for models made of Cell and Column.
class Table : public QTreeView {
    Q_OBJECT
public:
    Table(QAbstractItemModel* model, const QString& accessibleName, QWidget* parent = nullptr);

    /// Shown while there are no rows.
    void setEmptyText(const QString& text);
    /// Like expand(), but lays the rows out once for any number of calls.
    void expandSoon(const QModelIndex& index);

protected:
    void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                 const QModelIndex& index) const override;
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_emptyText;
};

} // namespace paddock::ui
