#pragma once

#include "ui/kit/painted_widgets.h"

namespace paddock::ui {

class GuardedButton;
class Label;

/// Shows text that a program would like on the clipboard, and puts it there if the user says so. It never
/// takes the keyboard.
class ClipboardOffer : public Box {
    Q_OBJECT
public:
    explicit ClipboardOffer(QWidget* parent);

    /// Replaces what was offered before.
    void offer(const QString& text);

private:
    QString m_text;
    Label* m_question;
    Label* m_preview;
    GuardedButton* m_copy;
};

} // namespace paddock::ui
