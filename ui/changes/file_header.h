#pragma once

#include "ui/changes/review_state.h"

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
    FileHeader(QMenu* layoutMenu, QMenu* moreMenu, QWidget* parent = nullptr);

    void showChange(const ReviewState& review, const Change& change);
    void setLayoutName(const QString& name);

signals:
    void viewedClicked();

private:
    Label* m_path;
    Label* m_particulars;
    Label* m_warnings;
    QPushButton* m_layout;
    QCheckBox* m_viewed;
};

} // namespace paddock::ui
