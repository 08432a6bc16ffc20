#include "ui/requests/grants_dialog.h"

#include "ui/client/state.h"
#include "ui/kit/label.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/requests/grant_row.h"

#include <QBoxLayout>
#include <QPushButton>
#include <algorithm>

namespace paddock::ui {

GrantsDialog::GrantsDialog(Api& api, const State& state, api::Sandbox subject, QWidget* parent)
    : Dialog(tr("Grants"), {}, parent), m_api(api), m_state(state), m_subject(std::move(subject))
{
    auto* scroll = new ScrollColumn;
    m_rows = &scroll->rows();
    body().addWidget(scroll);
    actionButton().hide();
    cancelButton().setText(tr("Close"));
    makeCancelTheDefault();
    connect(&state, &State::renamed, this, [this](const QString& from, const QString& to) {
        if (m_subject.name == bytesOf(from))
            m_subject.name = bytesOf(to);
    });
    connect(&state, &State::grantsChanged, this, &GrantsDialog::refresh);
    refresh();
}

QString GrantsDialog::summaryOf(const std::vector<api::Grant>& grants)
{
    const auto granted = std::ranges::count(grants, api::Verdict::Allow, &api::Grant::verdict);
    QStringList parts;
    if (granted > 0)
        parts << counted(granted, tr("1 grant"), tr("%1 grants"));
    if (const auto refused = std::ssize(grants) - granted; refused > 0)
        parts << counted(refused, tr("1 refusal"), tr("%1 refusals"));
    return parts.join(", ");
}

void GrantsDialog::refresh()
{
    const auto grants = m_state.grantsOf(m_subject);
    if (std::exchange(m_grants, grants) == grants)
        return;
    // Left to itself the keyboard would move on to the next Revoke, where the same key would act again.
    cancelButton().setFocus();
    clearLayout(*m_rows);
    const auto list = [&](const QString& title, api::Verdict verdict) {
        bool first = true;
        for (const auto& grant : grants) {
            if (grant.verdict != verdict)
                continue;
            if (std::exchange(first, false)) {
                m_rows->addSpacing(m_rows->count() == 0 ? 0 : theme::space(3));
                m_rows->addWidget(new Label(title, theme::Font::Caption, theme::Color::Muted));
            }
            m_rows->addWidget(new GrantRow(m_api, grant));
        }
    };
    list(tr("Granted"), api::Verdict::Allow);
    list(tr("Refused"), api::Verdict::Deny);
    if (grants.empty())
        m_rows->addWidget(
            new Label(tr("Nothing is granted beyond the policy."), theme::Font::Body, theme::Color::Muted));
}

} // namespace paddock::ui
