#include "ui/launch/machine_notice.h"

#include "ui/kit/wording.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>

namespace paddock::ui {

MachineNotice::MachineNotice(QWidget* parent) : Notice(parent), m_copy(addButton(tr("Copy the command")))
{
    connect(m_copy, &QPushButton::clicked, this,
            [this] { QGuiApplication::clipboard()->setText(m_command); });
    connect(addButton(tr("Check again")), &QPushButton::clicked, this, &MachineNotice::checkWanted);
}

void MachineNotice::setMachine(const api::MachineStatus& machine)
{
    if (machine.ok)
        return hide();
    // The daemon's errors read "cause; fix", with any command in backticks.
    const QString summary = wireOf(machine.summary);
    const QString fix = summary.section("; ", 1);
    m_command = shown(bytesOf(fix.section('`', 1, 1)));
    m_copy->setVisible(!m_command.isEmpty());
    complain(
        tr("No sandbox can start on this computer. %1").arg(sentence(bytesOf(summary.section("; ", 0, 0)))) +
        (fix.isEmpty() ? QString() : '\n' + tr("To fix it: %1").arg(sentence(bytesOf(fix)))));
}

} // namespace paddock::ui
