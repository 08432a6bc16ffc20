#pragma once

#include "ui/review/shown_changes.h"
#include "ui/viewers/find_bar.h"

namespace paddock::ui {

class FileList;
class FilePane;

/// Searches the open file and then the changed lines of the others, going round.
class DiffSearch : public FindBar {
    Q_OBJECT
public:
    DiffSearch(ShownChanges& changes, FileList& list, FilePane& pane, QWidget* parent = nullptr);

private:
    void start(const QString& text, Step step);
    void tryFiles(QStringList paths);
    void findFromEdge();
    void cancel();

    FileList& m_list;
    FilePane& m_pane;
    ShownChanges& m_changes;
    int m_direction = 1;
    /// The context of a search through other files.
    std::unique_ptr<QObject> m_running;
};

} // namespace paddock::ui
