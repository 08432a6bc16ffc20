#pragma once

#include "ui/review/review_state.h"

#include <QWidget>

class QCheckBox;
class QMenu;
class QPushButton;

namespace paddock::ui {

class Label;

/// What is above a diff: the file's path, what else there is to know about it, and its controls.
class FileHeader : public QWidget {
    Q_OBJECT
public:
    /// `layoutMenu` chooses between unified and side by side; `moreMenu` has the other actions.
    FileHeader(const ReviewState& review, QMenu* layoutMenu, QMenu* moreMenu, QWidget* parent = nullptr);

    void showChange(const Change& change);
    /// On one page, each file's heading has its name, its warnings and its mark.
    void setOnePage(bool onePage) { m_isOnePage = onePage; }
    void setLayoutName(const QString& name);

signals:
    void viewedClicked();
    /// `seq` is that of the command's exec event.
    void activityRequested(qint64 seq);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void askOrigin(const QString& path);
    void showParticulars();

    const ReviewState& m_review;
    Change m_change;
    api::ReviewOrigin::Reply m_origin;
    /// The context of the question about the origin.
    std::unique_ptr<QObject> m_asking;
    Label* m_path;
    Label* m_particulars;
    Label* m_warnings;
    QPushButton* m_activity;
    QPushButton* m_layout;
    QCheckBox* m_viewed;
    bool m_isOnePage = false;
};

} // namespace paddock::ui
