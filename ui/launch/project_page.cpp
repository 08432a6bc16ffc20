#include "ui/launch/project_page.h"

#include "core/api/types/daemon.h"
#include "ui/client/state.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/policy/policy_dialog.h"

#include <QPushButton>

namespace paddock::ui {

ProjectPage::ProjectPage(Api& api, const State& state, QWidget* parent) : StartPage(parent), m_state(state)
{
    connect(addButton(tr("New sandbox")), &QPushButton::clicked, this, &ProjectPage::newSandboxWanted);
    connect(addButton(tr("Edit the policy…")), &QPushButton::clicked, this,
            [this, &api] { PolicyDialog::present(api, m_path, window()); });
    connect(addButton(tr("Blueprints")), &QPushButton::clicked, this, &ProjectPage::blueprintsWanted);
    connect(addLink(tr("Propose a policy…")), &QPushButton::clicked, this, &ProjectPage::proposalWanted);
    connect(addLink(tr("Import settings…")), &QPushButton::clicked, this, &ProjectPage::importWanted);
    connect(addLink(tr("Grants…")), &QPushButton::clicked, this, &ProjectPage::grantsWanted);
    m_forget = addLink(tr("Take off the list"));
    connect(m_forget, &QPushButton::clicked, this, [this, &api] {
        api.call(api::ProjectForget{bytesOf(m_path)}, this, [this](const Result<api::Empty>& reply) {
            if (!reply)
                m_notice->complain(sentence(reply.error()));
        });
    });
    connect(&state, &State::sandboxesChanged, this, &ProjectPage::refresh);
}

void ProjectPage::setProject(const QString& path)
{
    m_path = path;
    m_notice->hide();
    refresh();
}

void ProjectPage::refresh()
{
    const std::string path = bytesOf(m_path);
    const auto* project = m_state.findProject(path);
    const auto sandboxes = std::ranges::count(m_state.allSandboxes(), path, &api::Sandbox::project);
    m_title->setText(project ? shown(project->name) : QString());
    m_text->compose(tr("Each sandbox works on its own copy of %1. Nothing here changes until you export."),
                    {{shownPath(path), theme::Font::Mono}});
    m_footnote->setText(sandboxes == 0
                            ? tr("This project has no sandboxes.")
                            : counted(sandboxes, tr("It has 1 sandbox."), tr("It has %1 sandboxes.")));
    m_forget->setVisible(sandboxes == 0);
}

} // namespace paddock::ui
