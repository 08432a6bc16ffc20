#pragma once

#include "core/api/types/sandbox.h"

#include <QWidget>

class QHBoxLayout;
class QPlainTextEdit;
class QPushButton;

namespace paddock::ui {

class Label;

/// Where the next prompt is written. Enter sends it, and Shift+Enter begins a line.
class PromptBox : public QWidget {
    Q_OBJECT
public:
    explicit PromptBox(QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);
    void setText(const QString& text);
    /// Locks the text.
    void setBusy(bool busy);
    /// The row above the field, for the owner's links.
    QHBoxLayout& links() const { return *m_links; }

signals:
    void edited(const QString& text);
    void submitted();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fit();

    Label* m_hint;
    QHBoxLayout* m_links;
    QPlainTextEdit* m_field;
    QPushButton* m_send;
};

} // namespace paddock::ui
