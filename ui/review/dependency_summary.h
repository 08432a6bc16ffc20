#pragma once

#include "ui/review/change.h"
#include "ui/viewers/diff_view.h"

#include <QWidget>
#include <map>

namespace paddock::ui {

/// What a change to a lock file does, in words: the first few packages, and a link to all.
class DependencySummary : public QWidget {
    Q_OBJECT
public:
    explicit DependencySummary(QWidget* parent = nullptr);

    void setDependencies(const Dependencies& dependencies);

private:
    void addRow(const api::DependencyChange& change);
    void showAll();

    Dependencies m_dependencies;
};

/// Keeps a summary beneath the heading of each lock file on a page.
class DependencyInsets {
public:
    std::vector<DiffView::Inset> insetsFor(const DiffDocument& page, const ChangeList* list);

private:
    std::map<QString, QPointer<DependencySummary>> m_summaries; ///< The view owns them.
};

} // namespace paddock::ui
