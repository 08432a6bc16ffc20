#pragma once

#include <QWidget>

class QLineEdit;

namespace paddock::ui {

class Label;

/// A field for searching a view. Enter finds the next match, Shift+Enter the previous one, and Escape closes.
class FindBar : public QWidget {
    Q_OBJECT
public:
    enum class Step { Stay, Next, Previous };

    /// It starts hidden. `name` is the field's placeholder and accessible name.
    explicit FindBar(const QString& name, QWidget* parent = nullptr);

    void open();
    QString text() const;
    void setOutcome(const QString& outcome);

signals:
    /// `Stay` comes while the user types: the present match should remain if it still is one.
    void search(const QString& text, paddock::ui::FindBar::Step step);
    void closed();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void dismiss();

    QLineEdit* m_field;
    Label* m_outcome;
};

} // namespace paddock::ui
