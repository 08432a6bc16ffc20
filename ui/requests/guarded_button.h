#pragma once

#include <QDeadlineTimer>
#include <QPushButton>

namespace paddock::ui {

/// A button that ignores the mouse for a moment after it appears or moves, because a click that was
/// already on its way was meant for something else. The keyboard and assistive tools always work.
/// A click leaves the focus where it is.
class GuardedButton : public QPushButton {
    Q_OBJECT
public:
    static constexpr int guardMs = 600;

    explicit GuardedButton(const QString& text, QWidget* parent = nullptr);

    bool takesClicks() const { return m_guard.hasExpired(); }
    void guard() { m_guard.setRemainingTime(guardMs); }

protected:
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QDeadlineTimer m_guard;
};

} // namespace paddock::ui
