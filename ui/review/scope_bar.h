#pragma once

#include "ui/review/shown_changes.h"

#include <QWidget>

class QCheckBox;
class QPushButton;

namespace paddock::ui {

class Label;
class Paragraph;

/// Chooses what the Changes tab shows, and has the agent's words on that.
class ScopeBar : public QWidget {
    Q_OBJECT
public:
    explicit ScopeBar(ShownChanges& changes, QWidget* parent = nullptr);

    void choose(ShownChanges::Scope scope);
    /// Whether the list of comments stands in for the changes.
    bool showsComments() const { return m_showsComments; }
    void showComments(bool shows);
    QCheckBox& onePage() const { return *m_onePage; }

signals:
    void showsCommentsChanged();

private:
    void refresh();
    void showWords();

    ShownChanges& m_changes;
    QList<QPushButton*> m_scopes;
    QPushButton* m_comments;
    QCheckBox* m_onePage;
    QWidget* m_answer;
    Label* m_title;
    Paragraph* m_words;
    QPushButton* m_more;
    bool m_showsComments = false;
    bool m_showsAllWords = false;
};

} // namespace paddock::ui
