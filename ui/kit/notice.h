#pragma once

#include "ui/kit/painted_widgets.h"

class QHBoxLayout;
class QPushButton;

namespace paddock::ui {

class Paragraph;

/// A sentence in a tinted box, in the place that it is about. It is hidden until it has something to say.
class Notice : public Box {
    Q_OBJECT
public:
    explicit Notice(QWidget* parent = nullptr);

    void inform(const QString& text);
    void complain(const QString& text);
    /// Squares the corners, for a notice that spans the top of a view.
    void makeBanner();
    /// Adds a link after the text.
    QPushButton* addButton(const QString& text);
    /// Adds a link that hides the notice.
    QPushButton* addDismissButton();

private:
    void tint(theme::Color fill);

    QHBoxLayout* m_layout;
    Mark* m_mark;
    Paragraph* m_text;
    bool m_banner = false;
};

} // namespace paddock::ui
