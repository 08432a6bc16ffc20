#pragma once

#include <QPlainTextEdit>

namespace paddock::ui {

/// A few lines for what an agent is to do. Enter begins a new line, and Tab moves on.
class TaskField : public QPlainTextEdit {
    Q_OBJECT
public:
    explicit TaskField(QWidget* parent = nullptr);

    /// Empty if it has only blanks.
    QString task() const;

signals:
    /// Ctrl+Enter, or Enter while it is empty.
    void submitted();

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
};

} // namespace paddock::ui
