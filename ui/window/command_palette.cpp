#include "ui/window/command_palette.h"

#include "ui/kit/icons.h"
#include "ui/kit/label.h"

#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace paddock::ui {

class CommandModel : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    void show(QList<Command> commands)
    {
        beginResetModel();
        m_commands = std::move(commands);
        endResetModel();
    }
    const Command& at(const QModelIndex& index) const { return m_commands[index.row()]; }

    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_commands.size());
    }
    QVariant data(const QModelIndex& index, int role) const override
    {
        if (index.isValid() && role == Qt::DisplayRole)
            return at(index).title;
        if (index.isValid() && role == Qt::AccessibleDescriptionRole)
            return (at(index).detail + ' ' + at(index).keys.toString(QKeySequence::NativeText)).trimmed();
        return {};
    }

private:
    QList<Command> m_commands;
};

namespace {

using theme::Color;
using theme::Font;
using theme::space;

int commandHeight()
{
    return symbolWidth() + space(3);
}

class CommandDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const auto& command = static_cast<const CommandModel*>(index.model())->at(index);
        const bool selected = option.state & QStyle::State_Selected;
        const auto fill =
            mixed(theme::color(Color::Panel), theme::color(Color::Selection), selected ? 1 : 0.5);
        if (selected || (option.state & QStyle::State_MouseOver))
            drawBox(*painter, option.rect, fill, fill);
        auto area = option.rect.adjusted(space(2), 0, -space(2), 0);
        if (!command.icon.isEmpty())
            drawIcon(*painter, {area.left(), area.top(), symbolWidth(), area.height()}, command.icon,
                     theme::color(Color::Muted));
        const auto keys = command.keys.toString(QKeySequence::NativeText);
        drawText(*painter, area, keys, Font::Small, Color::Muted, Qt::AlignRight);
        area.adjust(symbolWidth() + space(2), 0, -option.fontMetrics.horizontalAdvance(keys) - space(2), 0);
        drawText(*painter, area, command.title, Font::Body, Color::Text);
        area.adjust(option.fontMetrics.horizontalAdvance(command.title) + space(3), 0, 0, 0);
        drawText(*painter, area, command.detail, Font::Small, Color::Muted, Qt::AlignLeft, Qt::ElideMiddle);
    }
    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override
    {
        return {0, commandHeight()};
    }
};

} // namespace

CommandPalette::CommandPalette(QWidget* parent)
    : Box(Color::Panel, Color::Muted, parent), m_model(new CommandModel(this)), m_query(new QLineEdit),
      m_list(new QListView), m_nothing(new Label(tr("Nothing matches"), Font::Body, Color::Muted))
{
    setAccessibleName(tr("Command palette"));
    m_query->setAccessibleName(tr("Search commands"));
    m_query->setPlaceholderText(tr("Type a command, a sandbox, a project or a tab"));
    m_query->setMaxLength(200);
    m_list->setAccessibleName(tr("Commands"));
    m_list->setModel(m_model);
    m_list->setItemDelegate(new CommandDelegate(m_list));
    m_list->setUniformItemSizes(true);
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setFocusProxy(m_query);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->viewport()->setAutoFillBackground(false);
    m_list->viewport()->setAttribute(Qt::WA_Hover);
    m_nothing->setAlignment(Qt::AlignCenter);
    setFocusPolicy(Qt::ClickFocus);
    setFocusProxy(m_query);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(space(2), space(2), space(2), space(2));
    layout->addWidget(m_query);
    for (auto* part : std::initializer_list<QWidget*>{m_list, m_nothing}) {
        part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        layout->addWidget(part, 1);
    }
    connect(m_query, &QLineEdit::textChanged, this, &CommandPalette::filter);
    connect(m_list, &QListView::clicked, this, &CommandPalette::run);
    hide();
}

void CommandPalette::offer(QList<Command> commands)
{
    m_commands = std::move(commands);
    m_before = window()->focusWidget();
    m_query->clear();
    filter();
    show();
    raise();
    m_query->setFocus();
    qApp->installEventFilter(this);
}

void CommandPalette::dismiss()
{
    if (isHidden())
        return;
    qApp->removeEventFilter(this);
    if (m_before && m_before->isVisible() && window()->focusWidget() == m_query)
        m_before->setFocus();
    hide();
}

void CommandPalette::filter()
{
    m_model->show(matching(m_commands, m_query->text()));
    m_list->setCurrentIndex(m_model->index(0));
    m_list->setVisible(m_model->rowCount({}) > 0);
    m_nothing->setVisible(m_model->rowCount({}) == 0);
    place();
}

void CommandPalette::place()
{
    const int room = parentWidget()->width();
    const int wide = std::min(36 * symbolWidth(), room - space(8));
    const int rows = std::clamp(m_model->rowCount({}), 1, 12);
    setGeometry((room - wide) / 2, space(3), wide,
                m_query->sizeHint().height() + rows * commandHeight() + space(6));
}

void CommandPalette::run(const QModelIndex& index)
{
    if (!index.isValid())
        return;
    const auto action = m_model->at(index).run;
    dismiss();
    action();
}

bool CommandPalette::takeKey(const QKeyEvent& key)
{
    const auto step = [this](int rows) {
        const int count = std::max(m_model->rowCount({}), 1);
        const int wanted = m_list->currentIndex().row() + rows;
        m_list->setCurrentIndex(m_model->index(std::abs(rows) == 1 ? (wanted + count) % count
                                                                   : std::clamp(wanted, 0, count - 1)));
    };
    switch (key.key()) {
    case Qt::Key_Down:
    case Qt::Key_Tab:
        step(1);
        return true;
    case Qt::Key_Up:
    case Qt::Key_Backtab:
        step(-1);
        return true;
    case Qt::Key_PageDown:
    case Qt::Key_PageUp:
        step(key.key() == Qt::Key_PageDown ? 11 : -11);
        return true;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        run(m_list->currentIndex());
        return true;
    case Qt::Key_Escape:
        dismiss();
        return true;
    default:
        return false;
    }
}

bool CommandPalette::eventFilter(QObject* watched, QEvent* event)
{
    const auto* widget = qobject_cast<QWidget*>(watched);
    const bool outside = widget && widget != this && widget->window() == window() && !isAncestorOf(widget);
    if (watched == m_query && event->type() == QEvent::KeyPress)
        return takeKey(*static_cast<QKeyEvent*>(event));
    if (watched == parent() && event->type() == QEvent::Resize)
        place();
    else if (outside && (event->type() == QEvent::FocusIn || event->type() == QEvent::MouseButtonPress))
        dismiss();
    return false;
}

} // namespace paddock::ui
