#pragma once

#include "core/api/types/sandbox.h"
#include "ui/client/api.h"

#include <QWidget>
#include <set>

class QPushButton;

namespace paddock::ui {

class Badge;
class DestinationLink;
class Label;
class Launcher;
class Notice;
class Paragraph;
class PullBar;
class SandboxNotices;
class State;
class UnansweredLink;

/// A sandbox's task and state, what it can reach, its notices, and the buttons that pause, stop, start,
/// rename and remove it.
class SandboxHeader : public QWidget {
    Q_OBJECT
public:
    SandboxHeader(Api& api, const State& state, Launcher& launcher, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);

private:
    void refresh();
    void describeReach();
    void describeState();
    void togglePause();
    void stop();
    void startAgain(bool newConversation);
    /// Locks the buttons for this sandbox, and returns the callback that unlocks them.
    auto whileBusy();
    QPushButton* makeMoreButton();

    Api& m_api;
    const State& m_state;
    Launcher& m_launcher;
    api::Sandbox m_sandbox;
    std::set<std::string> m_busy;
    Label* m_title;
    Badge* m_status;
    Label* m_agent;
    Paragraph* m_reach;
    QPushButton* m_grants;
    DestinationLink* m_destination;
    UnansweredLink* m_unanswered;
    Label* m_tokens;
    PullBar* m_pull;
    SandboxNotices* m_notices;
    Notice* m_error;
    QPushButton* m_pause;
    QPushButton* m_stop;
    QPushButton* m_start;
    QPushButton* m_startAnew;
    QPushButton* m_remove;
};

} // namespace paddock::ui
