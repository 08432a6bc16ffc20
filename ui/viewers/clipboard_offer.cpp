#include "ui/viewers/clipboard_offer.h"

#include "ui/kit/click_guard.h"
#include "ui/kit/guarded_button.h"
#include "ui/kit/label.h"
#include "ui/kit/wording.h"

#include <QAction>
#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>

namespace paddock::ui {

ClipboardOffer::ClipboardOffer(QWidget* parent)
    : Box(theme::Color::Panel, theme::Color::WaitingBorder, parent), m_question(new Label),
      m_preview(new Label({}, theme::Font::Mono, theme::Color::Muted)), m_copy(new GuardedButton(tr("Copy")))
{
    auto* dismiss = new GuardedButton(tr("Dismiss"));
    dismiss->setAccessibleName(tr("Dismiss the program’s text"));
    m_copy->setAccessibleName(tr("Copy the program’s text"));
    m_question->setElide(Qt::ElideRight);
    m_preview->setElide(Qt::ElideRight);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(theme::space(3), theme::space(2), theme::space(2), theme::space(2));
    layout->setVerticalSpacing(0);
    layout->setColumnStretch(0, 1);
    layout->addWidget(m_question, 0, 0);
    layout->addWidget(m_preview, 1, 0);
    layout->addWidget(dismiss, 0, 1, 2, 1);
    layout->addWidget(m_copy, 0, 2, 2, 1);
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    connect(m_copy, &QPushButton::clicked, this, [this] {
        // Whatever pressed the button, the program may have just swapped the text that the user read.
        if (!takesClicks(*m_copy))
            return;
        QGuiApplication::clipboard()->setText(m_text);
        hide();
    });
    // The command palette presses no guarded button, so this is the way for the keyboard.
    addAction(m_copy->accessibleName(), m_copy, &QPushButton::click);
    hide();
}

void ClipboardOffer::offer(const QString& text)
{
    if (std::exchange(m_text, text) != text)
        ignoreClicksForAMoment(*m_copy);
    const auto lines = text.count('\n') + (text.endsWith('\n') ? 0 : 1);
    m_question->setText(tr("The program wants to copy %1 (%2)")
                            .arg(counted(lines, tr("1 line"), tr("%1 lines")),
                                 counted(text.toUcs4().size(), tr("1 character"), tr("%1 characters"))));
    constexpr qsizetype longestPreview = 1000;
    m_preview->setText(shownBytes(text.left(longestPreview).toStdString()));
    show();
}

} // namespace paddock::ui
