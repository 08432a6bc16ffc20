#include "ui/pages/task_table.h"

#include "ui/pages/overview_model.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace paddock::ui {
namespace {

constexpr int choiceBoxRoom = theme::space(9);

int taskRowHeight()
{
    return 2 * (symbolWidth() + 2) + theme::space(4);
}

/// Returns the width that it took.
int drawTaskState(QPainter& painter, const QRect& line, const Status& status)
{
    using theme::Color;
    if (status.asks()) {
        QRect badge({}, badgeSize(status.word, status.symbol));
        badge.moveCenter(line.center());
        badge.moveLeft(line.left() - theme::space(1) - 3);
        drawBadge(painter, badge, status.word, Color::Waiting, Color::WaitingFill, status.symbol);
        return badge.right() - line.left();
    }
    const QList<Span> word{{status.word, theme::Font::Body, Color::Text}};
    drawSymbol(painter, {line.left() - 3, line.top(), symbolWidth(), line.height()}, status.symbol,
               theme::color(status.ink));
    drawSpans(painter, line.adjusted(symbolWidth(), 0, 0, 0), word);
    return symbolWidth() + widthOf(word);
}

class TaskDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const bool chosen = option.state & QStyle::State_Selected;
        if (chosen || (option.state & QStyle::State_MouseOver))
            painter->fillRect(option.rect,
                              theme::color(chosen ? theme::Color::Selection : theme::Color::Panel));
        const auto look = index.data(OverviewModel::lookRole).value<OverviewModel::Look>();
        QRect first = option.rect.adjusted(theme::space(2), theme::space(2), -theme::space(2), 0);
        first.setHeight(symbolWidth() + 2);
        if (index.column() == OverviewModel::Task) {
            QStyleOption box;
            box.palette = option.palette;
            box.state = QStyle::State_Enabled | (chosen ? QStyle::State_On : QStyle::State_Off);
            box.rect = {first.left(), first.center().y() - theme::space(2) + 1, theme::space(4),
                        theme::space(4)};
            option.widget->style()->drawPrimitive(QStyle::PE_IndicatorItemViewItemCheck, &box, painter);
            first.setLeft(option.rect.left() + choiceBoxRoom);
        }
        auto second = first.translated(0, first.height());
        if (look.status) {
            first.setLeft(first.left() + drawTaskState(*painter, first, *look.status) + theme::space(2) - 2);
            second.setLeft(second.left() + symbolWidth());
        }
        drawSpans(*painter, first, look.first);
        drawSpans(*painter, second, look.second);
    }

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override
    {
        return {0, taskRowHeight()};
    }
};

} // namespace

TaskTable::TaskTable(QAbstractItemModel* model, QWidget* parent) : Table(model, tr("Tasks"), parent)
{
    setItemDelegate(new TaskDelegate(this));
    setSelectionMode(MultiSelection);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    viewport()->setAttribute(Qt::WA_Hover);
    viewport()->setCursor(Qt::PointingHandCursor);
    connect(model, &QAbstractItemModel::rowsInserted, this, &TaskTable::updateGeometry);
    connect(model, &QAbstractItemModel::rowsRemoved, this, &TaskTable::updateGeometry);
    connect(this, &Table::clicked, this, [this](const QModelIndex& index) {
        if (!m_pressChose)
            emit opened(index);
    });
}

QSize TaskTable::sizeHint() const
{
    return {0, header()->sizeHint().height() + std::max(model()->rowCount(), 1) * taskRowHeight()};
}

QSize TaskTable::minimumSizeHint() const
{
    return sizeHint();
}

QItemSelectionModel::SelectionFlags TaskTable::selectionCommand(const QModelIndex& index,
                                                                const QEvent* event) const
{
    if (event && event->type() == QEvent::KeyPress)
        return Table::selectionCommand(index, event);
    return event && event->type() == QEvent::MouseButtonPress && m_pressChose
               ? QItemSelectionModel::Toggle | QItemSelectionModel::Rows
               : QItemSelectionModel::NoUpdate;
}

void TaskTable::drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    Table::drawRow(painter, option, index);
    if (m_byKeyboard && hasFocus() && index.row() == currentIndex().row())
        drawBox(*painter, {0, option.rect.top(), viewport()->width(), option.rect.height()}, Qt::transparent,
                theme::color(theme::Color::Accent));
}

void TaskTable::resizeEvent(QResizeEvent* event)
{
    // The last words matter more than the project, which the sidebar tells too.
    const int digits = width() / fontMetrics().horizontalAdvance('0');
    setColumnHidden(OverviewModel::Project, digits < 125);
    setColumnHidden(OverviewModel::Destination, digits < 90);
    Table::resizeEvent(event);
}

void TaskTable::mousePressEvent(QMouseEvent* event)
{
    m_pressChose = event->position().x() < choiceBoxRoom ||
                   event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier);
    m_byKeyboard = false;
    Table::mousePressEvent(event);
}

void TaskTable::keyPressEvent(QKeyEvent* event)
{
    m_byKeyboard = true;
    viewport()->update();
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        emit opened(currentIndex().siblingAtColumn(0));
    else if (event->key() == Qt::Key_Escape)
        clearSelection();
    else
        Table::keyPressEvent(event);
}

} // namespace paddock::ui
