#pragma once

#include <QBasicTimer>
#include <QWidget>

namespace paddock::ui {

/// A turning ring, for work whose end is not known. It costs nothing while it is hidden, as it is at first.
class Spinner : public QWidget {
public:
    explicit Spinner(QWidget* parent = nullptr);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QBasicTimer m_timer;
    int m_degrees = 0;
};

} // namespace paddock::ui
