#pragma once

#include "core/api/types/sandbox.h"

#include <QWidget>

class QStackedWidget;

namespace paddock::ui {

class ActionBar;
class CommentList;
class GitWorkBar;
class Placeholder;
class ReviewPanes;
class ReviewState;
class ScopeBar;
class ShownChanges;

/// The review of one sandbox. It stays while another is shown, so that the user finds their place again,
/// and an export or a test that is under way ends in its own page.
class ReviewPage : public QWidget {
    Q_OBJECT
public:
    /// Takes the review over.
    explicit ReviewPage(std::unique_ptr<ReviewState> review, QWidget* parent = nullptr);
    ~ReviewPage() override;

    const ReviewState& review() const { return *m_review; }
    void setSandbox(const api::Sandbox& sandbox);

signals:
    void activityRequested(qint64 seq);
    /// See GitWorkBar::chosen().
    void workChosen(const QString& id);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void addCommands();
    void addComments();
    /// In the present scope if that has the file, and else among everything.
    void showFile(const QString& path);
    bool mayDiscard();
    void discardHunk();
    void discardFiles();
    void reloadIfVisible();
    void showContent();
    void showPlaceholder();

    std::unique_ptr<ReviewState> m_review;
    std::unique_ptr<ShownChanges> m_changes;
    GitWorkBar* m_work;
    ScopeBar* m_scopes;
    QStackedWidget* m_pages;
    Placeholder* m_placeholder;
    ReviewPanes* m_panes;
    CommentList* m_comments;
    ActionBar* m_bar;
};

} // namespace paddock::ui
