#pragma once

#include "ui/launch/start_page.h"

namespace paddock::ui {

class Launcher;

/// The empty window: open a project, or try the demo.
class WelcomePage : public StartPage {
    Q_OBJECT
public:
    explicit WelcomePage(Launcher& launcher, QWidget* parent = nullptr);

signals:
    void openProjectWanted();
};

} // namespace paddock::ui
