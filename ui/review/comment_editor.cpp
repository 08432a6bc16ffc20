#include "ui/review/comment_editor.h"

#include "ui/kit/paragraph.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QPushButton>

namespace paddock::ui {

CommentEditor::CommentEditor(const QString& place, const QString& text)
    : Box(theme::Color::Surface, theme::Color::Accent), m_text(new QPlainTextEdit(text)),
      m_problem(new Paragraph({}, theme::Font::Small, theme::Color::Bad))
{
    setAccessibleName(tr("A comment is being written"));
    setCursor(Qt::ArrowCursor);
    m_text->setAccessibleName(tr("Comment for the agent"));
    m_text->setPlaceholderText(text.isEmpty() ? tr("A comment for the agent. Ctrl+Enter saves.")
                                              : tr("Saving an empty comment removes it."));
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setFixedHeight(4 * fontMetrics().height());
    m_text->moveCursor(QTextCursor::End);
    m_text->installEventFilter(this);
    setFocusProxy(m_text);
    auto* where = new Label(place, theme::Font::Small, theme::Color::Muted);
    where->setElide(Qt::ElideMiddle);
    where->setIndent(theme::space(1));
    auto* cancel = new QPushButton(tr("Cancel"));
    auto* keep = new QPushButton(tr("Save"));
    connect(cancel, &QPushButton::clicked, this, &CommentEditor::cancelled);
    connect(keep, &QPushButton::clicked, this, &CommentEditor::save);

    auto* foot = new QHBoxLayout;
    foot->addWidget(where, 1);
    if (!text.isEmpty()) {
        auto* remove = new QPushButton(tr("Delete"));
        remove->setAccessibleName(tr("Delete the comment"));
        theme::makeDestructive(remove);
        connect(remove, &QPushButton::clicked, this, [this] { emit saved({}); });
        foot->addWidget(remove);
    }
    foot->addWidget(cancel);
    foot->addWidget(keep);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(2), theme::space(1), theme::space(2), theme::space(2));
    layout->addWidget(m_text);
    layout->addWidget(m_problem);
    layout->addLayout(foot);
    m_problem->hide();
}

void CommentEditor::save()
{
    if (m_text->isReadOnly())
        return;
    m_text->setReadOnly(true);
    emit saved(m_text->toPlainText().trimmed());
}

void CommentEditor::showProblem(const QString& problem)
{
    m_text->setReadOnly(false);
    m_problem->setText(problem);
    m_problem->show();
}

bool CommentEditor::event(QEvent* event)
{
    if (event->type() == QEvent::ShortcutOverride) {
        // Outside this box, Ctrl+Enter exports and Delete discards.
        const auto* press = static_cast<QKeyEvent*>(event);
        event->setAccepted(press->key() == Qt::Key_Return ||
                           (!press->modifiers().testFlag(Qt::ControlModifier) && press->key() != Qt::Key_F6));
        return true;
    }
    if (eventFilter(this, event))
        return true;
    const bool handled = Box::event(event);
    if (event->isInputEvent() && event->type() != QEvent::Wheel)
        event->accept();
    return handled;
}

bool CommentEditor::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::KeyPress)
        return false;
    const auto* press = static_cast<QKeyEvent*>(event);
    if (press->key() == Qt::Key_Escape)
        emit cancelled();
    else if (press->keyCombination() == (Qt::CTRL | Qt::Key_Return))
        save();
    else
        return false;
    event->accept();
    return true;
}

} // namespace paddock::ui
