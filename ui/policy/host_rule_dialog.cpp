#include "ui/policy/host_rule_dialog.h"

#include "core/api/types/network.h"
#include "ui/client/api.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/policy/parts.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

namespace paddock::ui {

HostRuleDialog::HostRuleDialog(Api& api, const api::Sandbox& sandbox, QWidget* parent)
    : Dialog(tr("Allow or block a host"), tr("Allow"), parent), m_api(api), m_sandbox(sandbox.name),
      m_verdict(new QComboBox), m_host(new QLineEdit), m_scope(makeScopeBox()),
      m_private(new QCheckBox(tr("Even if it is on this computer or your local network")))
{
    m_verdict->setAccessibleName(tr("Verdict"));
    m_verdict->addItems({tr("Allow"), tr("Block")});
    m_host->setAccessibleName(tr("Host"));
    m_host->setPlaceholderText(tr("docs.rs"));
    if (sandbox.state != api::SandboxState::Running)
        m_scope->setCurrentIndex(m_scope->findData(QVariant::fromValue(api::Scope::Project)));
    auto* row = new QHBoxLayout;
    row->addWidget(m_verdict);
    row->addWidget(m_host, 1);
    row->addWidget(m_scope);
    body().addLayout(row);
    body().addWidget(m_private);
    body().addWidget(
        new Paragraph(tr("A name, *.NAME, an address or a range, with an optional :PORT. It applies "
                         "at once, and blocking closes open connections."),
                      theme::Font::Body, theme::Color::Muted));
    m_host->setFocus();

    connect(m_verdict, &QComboBox::currentIndexChanged, this, &HostRuleDialog::refreshControls);
    connect(m_host, &QLineEdit::textChanged, this, &HostRuleDialog::refreshControls);
    connect(this, &Dialog::submitted, this, &HostRuleDialog::submit);
    refreshControls();
}

bool HostRuleDialog::allows() const
{
    return m_verdict->currentIndex() == 0;
}

void HostRuleDialog::refreshControls()
{
    m_private->setEnabled(allows());
    actionButton().setText(m_verdict->currentText());
    actionButton().setEnabled(!m_host->text().trimmed().isEmpty());
}

void HostRuleDialog::submit()
{
    showBusy({});
    const api::HostDecision decision{.sandbox = m_sandbox,
                                     .host = bytesOf(m_host->text().trimmed()),
                                     .scope = scopeIn(*m_scope),
                                     .isPrivate = m_private->isChecked()};
    const auto done = [this](const Result<api::HostGrant>& reply) {
        reply ? accept() : showError(reply.error());
    };
    if (allows())
        m_api.call(api::NetworkAllow{decision}, this, done);
    else
        m_api.call(api::NetworkBlock{decision}, this, done);
}

} // namespace paddock::ui
