#include "ui/launch/task_field.h"

#include "ui/kit/painting.h"

#include <QKeyEvent>
#include <QPainter>

namespace paddock::ui {

TaskField::TaskField(QWidget* parent) : QPlainTextEdit(parent)
{
    constexpr int lines = 4;
    setFrameShape(QFrame::NoFrame);
    setViewportMargins(theme::space(1), theme::space(1), theme::space(1), theme::space(1));
    setTabChangesFocus(true);
    setFixedHeight(lines * fontMetrics().lineSpacing() + theme::space(5));
}

QString TaskField::task() const
{
    return toPlainText().trimmed();
}

bool TaskField::event(QEvent* event)
{
    if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut)
        update();
    if (event->type() != QEvent::Paint)
        return QPlainTextEdit::event(event);
    QPainter painter(this);
    drawBox(painter, rect(), palette().color(QPalette::Base),
            theme::color(hasFocus() ? theme::Color::Accent : theme::Color::Border));
    return true;
}

void TaskField::keyPressEvent(QKeyEvent* event)
{
    if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) &&
        (event->modifiers().testFlag(Qt::ControlModifier) || document()->isEmpty()))
        emit submitted();
    else
        QPlainTextEdit::keyPressEvent(event);
}

} // namespace paddock::ui
