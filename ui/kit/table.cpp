#include "ui/kit/table.h"

#include "ui/kit/wording.h"

#include <QEvent>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <utility>

namespace paddock::ui {
namespace {

class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        if (option.state & QStyle::State_Selected)
            painter->fillRect(option.rect, theme::color(theme::Color::Selection));
        const auto cell = index.data(Cell::role).value<Cell>();
        const bool afterArrow = index.column() == 0 && option.rect.left() > 0;
        auto area = option.rect.adjusted(afterArrow ? 0 : theme::space(2), 0, -theme::space(2), 0);
        if (cell.symbol != Symbol::None) {
            drawSymbol(*painter, {area.left() - 3, area.top(), symbolWidth(), area.height()}, cell.symbol,
                       theme::color(cell.symbolInk));
            area.setLeft(area.left() + symbolWidth());
        }
        const int alignment =
            index.model()->headerData(index.column(), Qt::Horizontal, Qt::TextAlignmentRole).toInt();
        // The end of a host name or a path says as much as its start.
        drawText(*painter, area, cell.text, cell.font, cell.ink, Qt::Alignment(alignment),
                 cell.font == theme::Font::Mono ? Qt::ElideMiddle : Qt::ElideRight);
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override
    {
        return {0, option.fontMetrics.height() + theme::space(3) - 1};
    }
};

/// In a narrow table, hides columns from the right until those that stretch can be read.
class ColumnFitter : public QObject {
public:
    explicit ColumnFitter(QTreeView* table) : QObject(table), m_table(*table)
    {
        table->installEventFilter(this);
    }

protected:
    bool eventFilter(QObject*, QEvent* event) override
    {
        if (event->type() == QEvent::Resize)
            fit();
        return false;
    }

private:
    void fit()
    {
        for (const int column : std::exchange(m_hidden, {}))
            m_table.showColumn(column);
        const auto& header = *m_table.header();
        const auto stretches = [&](int column) {
            return header.sectionResizeMode(column) == QHeaderView::Stretch;
        };
        const int digit = m_table.fontMetrics().horizontalAdvance('0');
        int readable = 16 * digit; // For the first that stretches, and half of it for the others.
        int wanted = 0;
        for (int column = 0; column < header.count(); ++column)
            if (!header.isSectionHidden(column))
                wanted += stretches(column) ? std::exchange(readable, 8 * digit) : header.sectionSize(column);
        for (int column = header.count() - 1; column > 2 && wanted > m_table.width(); --column) {
            if (stretches(column) || header.isSectionHidden(column))
                continue;
            wanted -= header.sectionSize(column);
            m_table.hideColumn(column);
            m_hidden << column;
        }
    }

    QTreeView& m_table;
    QList<int> m_hidden;
};

} // namespace

QVariant Cell::data(int wanted) const
{
    switch (wanted) {
    case Qt::DisplayRole:
        return text;
    case Qt::ToolTipRole:
        return plainToolTip(text);
    case role:
        return QVariant::fromValue(*this);
    default:
        return {};
    }
}

QVariant Column::data(int wanted) const
{
    switch (wanted) {
    case Qt::DisplayRole:
        return title;
    case Qt::TextAlignmentRole:
        return (alignment | Qt::AlignVCenter).toInt();
    case widthRole:
        return width;
    default:
        return {};
    }
}

Table::Table(QAbstractItemModel* model, const QString& accessibleName, QWidget* parent) : QTreeView(parent)
{
    setModel(model);
    setAccessibleName(accessibleName);
    setItemDelegate(new CellDelegate(this));
    new ColumnFitter(this);
    setFrameShape(QFrame::NoFrame);
    setUniformRowHeights(true);
    setRootIsDecorated(false);
    setAllColumnsShowFocus(true);
    setIndentation(theme::space(5));
    setEditTriggers(NoEditTriggers);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    for (int column = 0; column < model->columnCount(); ++column) {
        const int digits = model->headerData(column, Qt::Horizontal, Column::widthRole).toInt();
        header()->setSectionResizeMode(column, digits ? QHeaderView::Fixed : QHeaderView::Stretch);
        if (digits)
            setColumnWidth(column, digits * fontMetrics().horizontalAdvance('0') + theme::space(4));
    }
}

void Table::setEmptyText(const QString& text)
{
    m_emptyText = text;
    viewport()->update();
}

void Table::expandSoon(const QModelIndex& index)
{
    scheduleDelayedItemsLayout();
    expand(index);
}

void Table::drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    QTreeView::drawRow(painter, option, index);
    painter->fillRect(0, option.rect.bottom(), viewport()->width(), 1, theme::color(theme::Color::Border));
}

void Table::paintEvent(QPaintEvent* event)
{
    QTreeView::paintEvent(event);
    if (model()->rowCount() > 0)
        return;
    QPainter painter(viewport());
    drawText(painter, {theme::space(2), 0, viewport()->width(), 2 * fontMetrics().height()}, m_emptyText,
             theme::Font::Body, theme::Color::Muted);
}

} // namespace paddock::ui
