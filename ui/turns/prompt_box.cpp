#include "ui/turns/prompt_box.h"

#include "ui/kit/label.h"
#include "ui/kit/wording.h"
#include "ui/review/framed.h"

#include <QAbstractTextDocumentLayout>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QPushButton>
#include <algorithm>

namespace paddock::ui {

PromptBox::PromptBox(QWidget* parent)
    : QWidget(parent), m_hint(new Label({}, theme::Font::Small, theme::Color::Muted)),
      m_links(new QHBoxLayout), m_field(new QPlainTextEdit), m_send(new QPushButton(tr("Send")))
{
    m_hint->setElide(Qt::ElideRight);
    m_field->setAccessibleName(tr("Next prompt"));
    m_field->installEventFilter(this);
    m_send->setToolTip(tr("Send (Enter). Shift+Enter begins a new line."));
    m_send->setFocusPolicy(Qt::TabFocus);
    theme::makePrimary(m_send);
    setFocusProxy(m_field);
    m_links->addWidget(m_hint, 1);
    auto* row = new QHBoxLayout;
    row->setSpacing(theme::space(2));
    row->addWidget(framed(m_field), 1);
    row->addWidget(m_send, 0, Qt::AlignBottom);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(4), theme::space(1), theme::space(4), theme::space(3));
    layout->setSpacing(theme::space(1));
    layout->addLayout(m_links);
    layout->addLayout(row);
    fit();

    connect(m_send, &QPushButton::clicked, this, &PromptBox::submitted);
    connect(m_field->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            &PromptBox::fit);
    connect(m_field, &QPlainTextEdit::textChanged, this, [this] {
        fit();
        emit edited(m_field->toPlainText());
    });
}

void PromptBox::setSandbox(const api::Sandbox& sandbox)
{
    const QString program = shown(sandbox.program).left(30);
    m_field->setPlaceholderText(sandbox.agent.empty() ? tr("The next prompt…")
                                                      : tr("Tell %1 what to do next…").arg(program));
    const bool asks = sandbox.activity == api::Activity::Asks;
    const bool works = sandbox.activity == api::Activity::Working;
    m_hint->setText(sandbox.state == api::SandboxState::Suspended ? tr("It is paused.")
                    : asks                                        ? tr("It waits for your answer.")
                    : works ? tr("A prompt waits for the end of this turn.")
                    : !sandbox.isLive() && !sandbox.agent.empty()
                        ? tr("Sending starts %1 again.").arg(program)
                        : QString());
    m_hint->setInk(asks ? theme::Color::Waiting : theme::Color::Muted);
}

void PromptBox::setText(const QString& text)
{
    if (text == m_field->toPlainText())
        return;
    m_field->setPlainText(text);
    m_field->moveCursor(QTextCursor::End);
}

void PromptBox::setBusy(bool busy)
{
    m_field->setReadOnly(busy);
    fit();
}

void PromptBox::fit()
{
    // A plain text's layout counts its height in lines.
    const int lines = std::clamp(qRound(m_field->document()->size().height()), 2, 7);
    m_field->setFixedHeight(lines * (m_field->fontMetrics().lineSpacing() + 1) + theme::space(2));
    m_send->setEnabled(!m_field->isReadOnly() && !m_field->toPlainText().trimmed().isEmpty());
}

bool PromptBox::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::KeyPress)
        return false;
    const auto* press = static_cast<QKeyEvent*>(event);
    if ((press->key() != Qt::Key_Return && press->key() != Qt::Key_Enter) ||
        press->modifiers().testFlag(Qt::ShiftModifier))
        return false;
    m_send->click();
    return true;
}

} // namespace paddock::ui
