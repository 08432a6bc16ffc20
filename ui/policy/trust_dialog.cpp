#include "ui/policy/trust_dialog.h"

#include "ui/client/api.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {

TrustDialog::TrustDialog(Api& api, api::Context context, QWidget* parent)
    : Dialog(tr("Trust this project's policy?"), tr("Trust and start"), parent), m_api(api),
      m_context(std::move(context)), m_intro(new Paragraph(tr("Reading the policy…"))),
      m_grants(new ScrollColumn)
{
    m_grants->setAccessibleName(tr("What the policy grants"));
    body().addWidget(m_intro);
    body().addWidget(m_grants);
    // The Enter that asked for the start must not also give the trust.
    makeCancelTheDefault();
    connect(this, &Dialog::submitted, this, &TrustDialog::trust);
    inspect();
}

void TrustDialog::inspect()
{
    actionButton().setEnabled(false);
    m_api.call(api::PolicyInspect{m_context}, this, [this](const auto& reply) {
        if (reply)
            return describe(*reply);
        m_intro->setText(tr("The policy cannot be read."));
        showError(reply.error());
        actionButton().setEnabled(false);
    });
}

void TrustDialog::describe(const api::PolicyInspect::Reply& policy)
{
    m_digest = policy.digest;
    const bool leftRules = m_digest.empty() && !policy.removed.empty();
    if (!leftRules && (policy.trusted || m_digest.empty()))
        return accept();

    const bool known = policy.known;
    m_intro->compose(
        leftRules ? tr("The paddock.toml that you trusted is gone. Its restrictions stay until you agree.")
        : known   ? tr("%1 has changed since you trusted it. Anyone who can commit can edit it, so it takes "
                         "effect only if you agree.")
                  : tr("%1 says what a sandbox of this project may reach. Anyone who can commit can edit it, "
                         "so it takes effect only if you agree."),
        {{shownPath(policy.file), theme::Font::Mono}});
    clearLayout(m_grants->rows());
    if (known) {
        addSection(tr("Added"), policy.added, false);
        addSection(tr("Removed"), policy.removed, true);
        if (policy.added.empty() && policy.removed.empty())
            m_grants->rows().addWidget(new Paragraph(tr("What it grants is the same as before.")));
    }
    addSection(known ? tr("All that it now says") : tr("What it says"), policy.grants, false);
    if (policy.grants.empty())
        m_grants->rows().addWidget(new Paragraph(tr("It grants nothing.")));
    actionButton().setEnabled(true);
}

void TrustDialog::addSection(const QString& title, const std::vector<api::Sentence>& grants, bool removed)
{
    if (grants.empty())
        return;
    // One paragraph for each effect rather than one for each line, of which a file may have thousands.
    QStringList wider;
    QStringList others;
    for (const auto& grant : grants) {
        // Taking a restriction away widens access too.
        const bool widens = grant.effect == (removed ? api::Effect::Narrows : api::Effect::Widens);
        const auto words = shown(grant.sentence);
        (widens ? wider : others) << (removed ? tr("No longer: %1").arg(words) : words);
    }

    auto& rows = m_grants->rows();
    rows.addSpacing(rows.count() == 0 ? 0 : theme::space(2));
    rows.addWidget(new Label(title, theme::Font::Caption, theme::Color::Muted));
    const auto addGroup = [&](const QStringList& lines, Symbol symbol, theme::Color ink,
                              const QString& heading) {
        if (lines.isEmpty())
            return;
        auto* group = new QGridLayout;
        group->setVerticalSpacing(0);
        group->addWidget(new Mark(symbol, ink), 0, 0);
        group->addWidget(new Label(heading, theme::Font::Strong, ink), 0, 1);
        group->addWidget(new Paragraph(lines.join('\n')), 1, 1);
        rows.addLayout(group);
    };
    addGroup(wider, Symbol::Warning, theme::Color::Bad, tr("Gives more access"));
    addGroup(others, Symbol::Tick, theme::Color::Muted, tr("Gives no more access"));
}

void TrustDialog::trust()
{
    showBusy({});
    m_api.call(api::PolicyTrust{.context = m_context, .digest = m_digest}, this, [this](const auto& reply) {
        if (reply)
            return accept();
        if (reply.error().code() != Error::Code::Conflict)
            return showError(reply.error());
        showError({Error::Code::Conflict,
                   tr("The file changed while you were reading. This is what it says now").toStdString()});
        makeCancelTheDefault();
        inspect();
    });
}

} // namespace paddock::ui
