#include "ui/launch/agent_fields.h"

#include "ui/kit/label.h"
#include "ui/kit/typed_command.h"
#include "ui/kit/wording.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QSpinBox>
#include <algorithm>
#include <utility>

namespace paddock::ui {
namespace {

QHBoxLayout* fieldRowIn(QWidget* holder)
{
    auto* row = new QHBoxLayout(holder);
    row->setContentsMargins({});
    row->setSpacing(theme::space(2));
    return row;
}

} // namespace

AgentFields::AgentFields(QWidget* parent)
    : QWidget(parent), m_arguments(new QLineEdit), m_unattended(new QCheckBox(tr("Unattended"))),
      m_alone(new QWidget), m_each(new QSpinBox), m_otherGrid(new QGridLayout), m_several(new QWidget),
      m_test(new QLineEdit), m_tested(new QWidget)
{
    m_arguments->setAccessibleName(tr("Arguments for the agent"));
    m_arguments->setPlaceholderText(tr("Optional arguments"));
    m_unattended->setToolTip(tr("It does the task without asking you questions, and then ends"));
    auto* alone = fieldRowIn(m_alone);
    alone->addWidget(m_arguments, 1);
    alone->addWidget(m_unattended);

    m_each->setAccessibleName(tr("Attempts by each agent"));
    m_each->setRange(1, api::mostAttempts);
    m_otherGrid->setHorizontalSpacing(theme::space(3));
    m_otherGrid->setVerticalSpacing(theme::space(1));
    auto* several = fieldRowIn(m_several);
    several->addWidget(m_each);
    several->setAlignment(m_each, Qt::AlignTop);
    several->addSpacing(theme::space(1));
    several->addLayout(m_otherGrid);
    several->addStretch();

    m_test->setAccessibleName(tr("Test command"));
    m_test->setPlaceholderText(tr("A command, or nothing to leave them untested"));
    auto* tested = fieldRowIn(m_tested);
    tested->addWidget(new Label(tr("Test each with")));
    tested->addWidget(m_test, 1);
    m_tested->hide();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(2));
    for (auto* row : {m_several, m_alone, m_tested})
        layout->addWidget(row);
    connect(m_each, &QSpinBox::valueChanged, this, &AgentFields::follow);
}

void AgentFields::setAgent(const api::AgentProfile& chosen, const std::vector<api::AgentProfile>& all)
{
    constexpr int perRow = 2;
    m_chosen = chosen;
    QWidget* last = m_each;
    for (const auto& agent : all) {
        if (!agent.installed || !agent.tasks)
            continue;
        if (std::ranges::count(m_others, agent.id, &decltype(m_others)::value_type::first) > 0)
            continue;
        // A button takes an ampersand for the mark of its shortcut.
        auto* box = new QCheckBox(tr("and %1").arg(shown(agent.name).replace('&', "&&")), m_several);
        box->setAccessibleName(tr("Also try %1").arg(shown(agent.name)));
        connect(box, &QCheckBox::toggled, this, &AgentFields::follow);
        setTabOrder(std::exchange(last, box), box);
        m_others.emplace_back(agent.id, box);
    }
    int place = 0;
    for (const auto& [id, box] : m_others) {
        m_otherGrid->removeWidget(box);
        box->setVisible(id != chosen.id);
        if (id == chosen.id)
            continue;
        m_otherGrid->addWidget(box, place / perRow, place % perRow);
        ++place;
    }
    m_several->setVisible(chosen.tasks);
    m_unattended->setVisible(chosen.tasks);
    follow();
}

void AgentFields::proposeTest(const QString& command)
{
    if (std::exchange(m_proposedTest, command) == m_test->text())
        m_test->setText(command);
}

void AgentFields::follow()
{
    m_each->setSuffix(m_each->value() == 1 ? tr(" attempt") : tr(" attempts"));
    m_alone->setVisible(attempts() == 1);
    m_tested->setVisible(attempts() > 1);
    emit attemptsChanged();
}

std::vector<std::string> AgentFields::agents() const
{
    std::vector<std::string> ids{m_chosen.id};
    for (const auto& [id, box] : m_others)
        if (m_chosen.tasks && id != m_chosen.id && box->isChecked())
            ids.push_back(id);
    return ids;
}

int AgentFields::attempts() const
{
    return m_chosen.tasks ? m_each->value() * static_cast<int>(agents().size()) : 1;
}

void AgentFields::fill(api::SandboxCreate& params, const QString& task) const
{
    params.command = bytesOfEach(wordsOf(m_arguments->text()));
    // With no task, the daemon says that an unattended agent needs one.
    if (m_chosen.tasks && m_unattended->isChecked())
        params.task = bytesOf(task);
    else if (!task.isEmpty())
        params.prompt = bytesOf(task);
}

void AgentFields::fill(api::AttemptStart& params) const
{
    params.agents = agents();
    params.each = m_each->value();
    params.test = bytesOf(m_test->text());
}

} // namespace paddock::ui
