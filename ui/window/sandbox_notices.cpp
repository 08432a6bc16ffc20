#include "ui/window/sandbox_notices.h"

#include "ui/activity/limits_dialog.h"
#include "ui/client/api.h"
#include "ui/kit/notice.h"
#include "ui/kit/wording.h"
#include "ui/policy/env_dialog.h"
#include "ui/window/reveal_row.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {

SandboxNotices::SandboxNotices(Api& api, QWidget* parent)
    : QWidget(parent), m_notices(new Notice), m_alerts(new Notice),
      m_variables(m_notices->addButton(tr("Pass variables…"))), m_reveal(new RevealRow(api)),
      m_problem(new Notice)
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, theme::space(1), 0, 0);
    layout->setSpacing(theme::space(1));
    layout->addWidget(m_alerts);
    layout->addWidget(m_notices);
    layout->addWidget(m_reveal);
    layout->addWidget(m_problem);
    m_problem->addDismissButton();
    hide();

    connect(m_reveal, &RevealRow::finished, this, [this](const QString& problem) {
        problem.isEmpty() ? m_problem->hide() : m_problem->complain(problem);
    });
    connect(m_variables, &QPushButton::clicked, this,
            [this, &api] { (new EnvDialog(api, m_sandbox, window()))->open(); });
    connect(m_alerts->addButton(tr("Change limits…")), &QPushButton::clicked, this, [this, &api] {
        if (!m_sandbox.alerts.empty())
            (new LimitsDialog(api, m_sandbox, m_sandbox.alerts.front().limit, window()))->open();
    });
    connect(m_notices->addDismissButton(), &QPushButton::clicked, this, [this] { dismiss(notices()); });
    connect(m_alerts->addDismissButton(), &QPushButton::clicked, this, [this] { dismiss(alerts()); });
}

void SandboxNotices::setSandbox(const api::Sandbox& sandbox)
{
    if (sandbox.name != m_sandbox.name)
        m_problem->hide();
    m_sandbox = sandbox;
    m_reveal->setSandbox(sandbox);
    refresh();
}

QStringList SandboxNotices::notices() const
{
    QStringList sentences;
    for (const auto& notice : m_sandbox.notices)
        sentences << sentence(notice);
    return undismissed(sentences);
}

QStringList SandboxNotices::alerts() const
{
    QStringList sentences;
    for (const auto& alert : m_sandbox.alerts)
        sentences << sentence(alert.message);
    return undismissed(sentences);
}

QString SandboxNotices::keyOf(const QString& words) const
{
    return wireOf(m_sandbox.name) + ' ' + QString::number(m_sandbox.started.ms) + ' ' + words;
}

QStringList SandboxNotices::undismissed(QStringList sentences) const
{
    sentences.removeIf([this](const QString& words) { return m_dismissed.contains(keyOf(words)); });
    return sentences;
}

void SandboxNotices::dismiss(const QStringList& sentences)
{
    for (const auto& words : sentences)
        m_dismissed << keyOf(words);
    refresh();
}

void SandboxNotices::refresh()
{
    const auto remarks = notices();
    const auto alarms = alerts();
    remarks.isEmpty() ? m_notices->hide() : m_notices->inform(remarks.join('\n'));
    alarms.isEmpty() ? m_alerts->hide() : m_alerts->complain(alarms.join('\n'));
    m_reveal->setVisible(!remarks.isEmpty() && !m_reveal->isEmpty());
    m_variables->setVisible(EnvDialog::appliesTo(m_sandbox));
    setVisible(!remarks.isEmpty() || !alarms.isEmpty());
}

} // namespace paddock::ui
