#pragma once

#include "ui/client/place.h"
#include "ui/kit/painted_widgets.h"

#include <map>

class QListView;
class QPushButton;
class QVBoxLayout;

namespace paddock::ui {

class SidebarModel;
class State;

/// The left edge of the window. It reports what the user picks; the window says what is current.
class Sidebar : public Box {
    Q_OBJECT
public:
    explicit Sidebar(const State& state, QWidget* parent = nullptr);

    void setCurrent(const Place& place);
    /// Shrinks it to icons and short names, for a narrow window.
    void setCompact(bool compact);

signals:
    void picked(const paddock::ui::Place& place);
    /// The pick was made with a click or Enter, so the keyboard should move on to the page.
    void entered();
    void newSandboxWanted();
    void openProjectWanted();
    void removedWanted();

private:
    QPushButton* addEntry(const QString& text);
    void addPage(const QString& text, Place::Kind kind);
    void showCurrent();

    SidebarModel* m_model;
    QListView* m_list;
    QVBoxLayout* m_entries;
    std::map<Place::Kind, QPushButton*> m_pages;
    Place m_current;
    bool m_justPicked = false;
};

} // namespace paddock::ui
