#pragma once

#include "core/api/types/pulls.h"
#include "ui/kit/dialog.h"

namespace paddock::ui {

class Launcher;
class Paragraph;
class ScrollColumn;
class State;

/// A pull request's checks and comments, each with the way to the agent, and the next step for the whole.
class PullDialog : public Dialog {
    Q_OBJECT
public:
    PullDialog(const State& state, Launcher& launcher, const api::Sandbox& sandbox, QWidget* parent);

private:
    void load();
    void take(const Result<api::PullRequest>& reply);
    void addCheck(const api::PullCheck& check);
    void addComment(const api::PullComment& comment);
    void offerToSend(const std::string& prompt);
    void takeNextStep();

    Launcher& m_launcher;
    api::Sandbox m_sandbox;
    api::PullRequest m_pull;
    Paragraph* m_title;
    Paragraph* m_facts;
    ScrollColumn* m_list;
};

} // namespace paddock::ui
