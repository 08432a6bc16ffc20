#pragma once

#include "ui/review/review_state.h"

namespace paddock::ui {

class CommentEditor;
class FilePane;

/// Comments on lines: writing them, showing them in the diff, and gathering them into one message.
class Comments : public QObject {
    Q_OBJECT
public:
    /// The review and the pane have to last as long as this is used.
    Comments(ReviewState& review, FilePane& pane, QObject* parent);

    /// Adds a comment on the selected lines, or changes the one that is there.
    void edit();
    static QString message(const QList<Progress::Comment>& comments);

private:
    void showInDiff();
    /// Keeps what the editor holds, if one is open, and closes it.
    void save();
    void close();
    /// Of the comment on a line of the open diff, or -1.
    qsizetype indexAt(int line) const;

    ReviewState& m_review;
    FilePane& m_pane;
    QPointer<CommentEditor> m_editor;
    Progress::Comment m_edited; ///< As it was when the editor opened.
};

} // namespace paddock::ui
