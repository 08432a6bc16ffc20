#pragma once

#include <QHash>
#include <QJsonObject>
#include <QWidget>

class QStackedWidget;

namespace paddock::ui {

class Api;
class ExportBar;
class Placeholder;
class ReviewPanes;
class ReviewState;

/// The Changes tab: review what a sandbox changed, and export it.
class ChangesView : public QWidget {
    Q_OBJECT

public:
    explicit ChangesView(Api& api, QWidget* parent = nullptr);
    ~ChangesView() override;

    /// The API's sandbox object, again whenever it changes; an empty one shows nothing.
    void setSandbox(const QJsonObject& sandbox);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void setReview(ReviewState* review);
    void reloadIfVisible();
    void showContent();
    void forget(const QString& name);

    Api& m_api;
    QStackedWidget* m_pages;
    Placeholder* m_placeholder;
    ReviewPanes* m_panes;
    ExportBar* m_bar;
    /// By the sandbox's name, so that ticks and marks are still there when the user comes back to it.
    QHash<QString, ReviewState*> m_reviews;
    ReviewState* m_review = nullptr;
};

} // namespace paddock::ui
