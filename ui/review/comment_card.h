#pragma once

#include "core/api/types/comments.h"

#include <QPointer>
#include <QWidget>

class QPushButton;

namespace paddock::ui {

class Box;
class CommentEditor;
class CommentStore;
class Label;
class Paragraph;

/// One comment, with the buttons that reword, resolve and reopen it.
class CommentCard : public QWidget {
    Q_OBJECT
public:
    enum class Setting {
        Diff, ///< Beneath its lines.
        List, ///< It names its place and quotes its lines.
    };

    /// The store has to last as long as this is used.
    CommentCard(CommentStore& store, Setting setting, QWidget* parent = nullptr);

    void setComment(const api::Comment& comment);

signals:
    /// In a list, the user wants to see its lines.
    void placeChosen(const QString& path);

private:
    void edit();
    void save(const QString& text);
    void closeEditor();
    void showProblem(const QString& problem);

    CommentStore& m_store;
    Setting m_setting;
    api::Comment m_comment;
    Box* m_box;
    QPushButton* m_place;
    Label* m_state;
    QPushButton* m_edit;
    QPushButton* m_resolve;
    Paragraph* m_quote;
    Paragraph* m_text;
    Paragraph* m_problem;
    QPointer<CommentEditor> m_editor;
};

} // namespace paddock::ui
