#pragma once

#include "ui/kit/painted_widgets.h"

class QPlainTextEdit;

namespace paddock::ui {

class Paragraph;

/// The box in which a comment is written, between the lines of a diff. It keeps keys and clicks from the
/// diff and its commands.
class CommentEditor : public Box {
    Q_OBJECT
public:
    CommentEditor(const QString& place, const QString& text);

    /// Emits saved(), and takes no more typing until showProblem().
    void save();
    void showProblem(const QString& problem);

signals:
    /// An empty text means that there is to be no comment.
    void saved(const QString& text);
    void cancelled();

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QPlainTextEdit* m_text;
    Paragraph* m_problem;
};

} // namespace paddock::ui
