#pragma once

#include "ui/changes/review_state.h"

#include <QWidget>

class QPushButton;

namespace paddock::ui {

class Outcome;

/// The foot of the Changes view: the button that exports what is ticked, and what came of it.
class ExportBar : public QWidget {
    Q_OBJECT
public:
    explicit ExportBar(QWidget* parent = nullptr);

    void setReview(ReviewState* review);
    Outcome& outcome() const { return *m_outcome; }
    void exportToProject();

signals:
    void openRequested(const QString& path);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();
    void withSeenSelection(const std::function<void(const QJsonArray&)>& use);
    void send(const QJsonArray& files);

    ReviewState* m_review = nullptr;
    Outcome* m_outcome;
    QPushButton* m_export;
    bool m_busy = false;
};

} // namespace paddock::ui
