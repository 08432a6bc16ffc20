#pragma once

#include <QPushButton>

namespace paddock::ui {

/// Small muted text that can be clicked, with an arrow if it folds something.
class QuietButton : public QPushButton {
public:
    explicit QuietButton(const QString& text = {});

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace paddock::ui
