#pragma once

#include "ui/kit/painted_widgets.h"

class QPlainTextEdit;

namespace paddock::ui {

/// The box in which a comment is written, between the lines of a diff. It keeps keys and clicks from the
/// diff and its commands.
class CommentEditor : public Box {
    Q_OBJECT
public:
    CommentEditor(const QString& place, const QString& text);

    QString text() const;

signals:
    void saved();
    void cancelled();

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QPlainTextEdit* m_text;
};

} // namespace paddock::ui
