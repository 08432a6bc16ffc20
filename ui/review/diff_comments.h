#pragma once

#include "ui/viewers/diff_view.h"

#include <map>
#include <string>

namespace paddock::ui {

class CommentCard;
class CommentEditor;
class CommentStore;

/// Puts comments between the lines of a diff, and lets the user write new ones there.
class DiffComments : public QObject {
    Q_OBJECT
public:
    /// It is a child of the view. The store has to last as long as that is used. `work` is the id of the
    /// piece of git work that the view shows, or empty.
    DiffComments(CommentStore& store, DiffView& view, std::string work = {});

    /// Begins a comment on the selected lines.
    void write();
    /// Keeps what is being written.
    void saveDrafts();

signals:
    /// A comment could not be stored. Its editor stays open, but may be out of view.
    void failed(const QString& problem);

private:
    struct Draft {
        CommentEditor* editor = nullptr;
        QString path;
        DiffLine line;
    };

    std::vector<DiffView::Inset> insetsFor(const DiffDocument& document);
    void close(CommentEditor* editor);

    CommentStore& m_store;
    DiffView& m_view;
    std::string m_work;
    std::map<std::int64_t, CommentCard*> m_cards;
    std::vector<Draft> m_drafts;
};

} // namespace paddock::ui
