#include "ui/policy/hosts_button.h"

#include "ui/policy/host_rule_dialog.h"
#include "ui/policy/presets_dialog.h"
#include "ui/policy/proposal_dialog.h"

#include <QMenu>

namespace paddock::ui {

HostsButton::HostsButton(Api& api, QWidget* parent) : QPushButton(tr("Hosts"), parent)
{
    auto* choices = new QMenu(this);
    const auto add = [&](const QString& text, const auto& makeDialog) {
        connect(choices->addAction(text), &QAction::triggered, this, [this, makeDialog] {
            QDialog* dialog = makeDialog();
            connect(dialog, &QDialog::finished, this, &HostsButton::finished);
            dialog->open();
        });
    };
    add(tr("Allow or block a host…"), [this, &api] { return new HostRuleDialog(api, m_sandbox, window()); });
    add(tr("Propose rules…"), [this, &api] { return new ProposalDialog(api, m_sandbox.name, window()); });
    add(tr("Presets…"), [this, &api] { return new PresetsDialog(api, m_sandbox.project, window()); });
    setMenu(choices);
}

} // namespace paddock::ui
