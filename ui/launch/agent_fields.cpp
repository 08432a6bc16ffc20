#include "ui/launch/agent_fields.h"

#include "ui/kit/theme.h"
#include "ui/kit/typed_command.h"
#include "ui/kit/wording.h"

#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

namespace paddock::ui {

AgentFields::AgentFields(QWidget* parent) : QWidget(parent), m_arguments(new QLineEdit), m_task(new QLineEdit)
{
    m_arguments->setAccessibleName(tr("Arguments for the agent"));
    m_arguments->setPlaceholderText(tr("Optional arguments"));
    m_task->setAccessibleName(tr("Task"));
    m_task->setPlaceholderText(tr("Optional task to do unattended"));
    auto* details = new QPushButton(tr("What it gets…"));
    details->setAutoDefault(false);
    connect(details, &QPushButton::clicked, this, &AgentFields::detailsRequested);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(2));
    layout->addWidget(m_arguments, 0, 0);
    layout->addWidget(details, 0, 1);
    layout->addWidget(m_task, 1, 0, 1, 2);
    setFocusProxy(m_arguments);
}

void AgentFields::setAgent(const api::AgentProfile& agent)
{
    m_task->setEnabled(agent.tasks);
}

void AgentFields::fill(api::SandboxCreate& params) const
{
    params.command = bytesOfEach(wordsOf(m_arguments->text()));
    if (m_task->isEnabled() && !m_task->text().trimmed().isEmpty())
        params.task = bytesOf(m_task->text());
}

} // namespace paddock::ui
