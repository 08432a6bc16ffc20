#include "ui/launch/project_page.h"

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
    m_forget = addLink(tr("Take off the list"));
    connect(m_forget, &QPushButton::clicked, this, [this, &api] {
        api.call("project.forget", {{"path", m_path}}, this, [this](const Api::Reply& reply) {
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
    const auto sandboxes = m_state.sandboxesOf(m_path).size();
    m_title->setText(shown(m_state.project(m_path).value("name")));
    m_text->compose(tr("Each sandbox works on its own copy of %1. Nothing here changes until you export."),
                    {{shownPath(m_path), theme::Font::Mono}});
    m_footnote->setText(sandboxes == 0
                            ? tr("This project has no sandboxes.")
                            : counted(sandboxes, tr("It has 1 sandbox."), tr("It has %1 sandboxes.")));
    m_forget->setVisible(sandboxes == 0);
}

} // namespace paddock::ui
