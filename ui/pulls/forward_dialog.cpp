#include "ui/pulls/forward_dialog.h"

#include "core/api/types/tasks.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/review/framed.h"

#include <QPlainTextEdit>

namespace paddock::ui {

ForwardDialog::ForwardDialog(Launcher& launcher, const api::Sandbox& sandbox, const std::string& prompt,
                             QWidget* parent)
    : Dialog(tr("Send this to %1?").arg(shown(sandbox.program).left(30)), tr("Send"), parent),
      m_launcher(launcher), m_sandbox(sandbox), m_prompt(new QPlainTextEdit(wireOf(prompt)))
{
    setFixedWidth(48 * fontMetrics().height());
    m_prompt->setAccessibleName(tr("Prompt"));
    m_prompt->setFont(theme::font(theme::Font::Mono));
    m_prompt->setTabChangesFocus(true);
    m_prompt->setFixedHeight(20 * fontMetrics().height());
    body().addWidget(new Paragraph(
        tr("Others wrote what is quoted, and the agent may act on it. Read it first; you can edit it."),
        theme::Font::Body, theme::Color::Muted));
    body().addWidget(framed(m_prompt));
    makeCancelTheDefault();
    connect(this, &Dialog::submitted, this, &ForwardDialog::send);
}

void ForwardDialog::send()
{
    showBusy(tr("Sending…"));
    const api::SandboxSend params{.sandbox = m_sandbox.name,
                                  .text = bytesOf(m_prompt->toPlainText().trimmed()),
                                  .terminal = m_launcher.terminal()};
    m_launcher.call(m_sandbox.project, params, this, [this](const Result<api::Sandbox>& reply) {
        if (reply)
            return accept();
        showError(reply.error());
        if (reply.error().code() == Error::Code::Untrusted)
            m_launcher.askForTrust(wireOf(m_sandbox.project), this, [this](bool trusted) {
                if (trusted)
                    send();
            });
    });
}

} // namespace paddock::ui
