#pragma once

#include <QPushButton>

namespace paddock::ui {

/// A button that answers a sandbox. It ignores clicks for a moment whenever it appears or moves, a click
/// leaves the focus where it is, and neither Enter nor the command palette presses it.
class GuardedButton : public QPushButton {
    Q_OBJECT
public:
    explicit GuardedButton(const QString& text, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
};

} // namespace paddock::ui
