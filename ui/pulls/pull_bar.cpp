#include "ui/pulls/pull_bar.h"

#include "core/api/types/pulls.h"
#include "ui/client/pull_status.h"
#include "ui/client/state.h"
#include "ui/launch/launcher.h"
#include "ui/pulls/merge_dialogs.h"
#include "ui/pulls/pull_dialog.h"

#include <QPushButton>

namespace paddock::ui {

PullBar::PullBar(const State& state, Launcher& launcher, QWidget* parent)
    : Notice(parent), m_launcher(launcher), m_details(addButton(tr("Checks and comments…"))),
      m_cleanUp(addButton(tr("Clean up…")))
{
    connect(m_details, &QPushButton::clicked, this,
            [this, &state] { (new PullDialog(state, m_launcher, m_sandbox, window()))->open(); });
    connect(m_cleanUp, &QPushButton::clicked, this,
            [this] { (new CleanUpDialog(m_launcher, m_sandbox, window()))->open(); });
    // A new daemon lacks a token that was only in the user's environment.
    connect(&state, &State::loaded, this, [this, &state] {
        for (const auto& sandbox : state.allSandboxes())
            refresh(sandbox);
    });
}

void PullBar::refresh(const api::Sandbox& sandbox)
{
    if (sandbox.pullRequest && PullStatus::isOpen(*sandbox.pullRequest))
        m_launcher.call(sandbox.project, api::PullGet{sandbox.name}, this, [](const auto&) {});
}

void PullBar::setSandbox(const api::Sandbox& sandbox)
{
    if (sandbox.name != m_sandbox.name)
        refresh(sandbox);
    m_sandbox = sandbox;
    const auto& pull = sandbox.pullRequest;
    if (!pull)
        return hide();
    m_cleanUp->setVisible(pull->state == api::PullRequestState::Merged);
    if (PullStatus::headlineOf(*pull, theme::Font::Body).ink == theme::Color::Bad)
        complain(PullStatus::summaryOf(*pull));
    else
        inform(PullStatus::summaryOf(*pull));
}

} // namespace paddock::ui
