#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/notice.h"

namespace paddock::ui {

class Launcher;
class State;

/// The line of a sandbox's header that says how its pull request stands, and after the merge offers to clean
/// up. It is hidden while there is none.
class PullBar : public Notice {
    Q_OBJECT
public:
    PullBar(const State& state, Launcher& launcher, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);

private:
    void refresh(const api::Sandbox& sandbox);

    Launcher& m_launcher;
    api::Sandbox m_sandbox;
    QPushButton* m_details;
    QPushButton* m_cleanUp;
};

} // namespace paddock::ui
