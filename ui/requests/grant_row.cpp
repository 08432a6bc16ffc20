#include "ui/requests/grant_row.h"

#include "core/base/text/words.h"
#include "ui/client/api.h"
#include "ui/kit/guarded_button.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QGridLayout>
#include <QTimer>

namespace paddock::ui {

GrantRow::GrantRow(Api& api, const api::Grant& grant, QWidget* parent)
    : QWidget(parent), m_grant(grant), m_terms(new Paragraph({}, theme::Font::Small, theme::Color::Muted))
{
    const auto target = shown(grant.target);
    auto* revoke = new GuardedButton(tr("Revoke"));
    revoke->setAccessibleName(tr("Revoke %1").arg(target));
    theme::makeLink(revoke);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setVerticalSpacing(0);
    layout->setColumnStretch(0, 1);
    layout->addWidget(new Paragraph(target, theme::Font::Mono), 0, 0);
    layout->addWidget(m_terms, 1, 0);
    layout->addWidget(revoke, 0, 1, 2, 1);

    connect(revoke, &QPushButton::clicked, this, [this, &api] {
        api.call(api::GrantRevoke{m_grant.id}, this, [this](const auto& reply) {
            if (!reply)
                m_terms->setText(sentence(reply.error()));
        });
    });
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &GrantRow::showTerms);
    clock->start(std::chrono::seconds(15));
    showTerms();
}

void GrantRow::showTerms()
{
    const auto& grant = m_grant;
    QStringList terms;
    if (grant.verdict == api::Verdict::Deny)
        terms << tr("denied");
    if (grant.kind != api::RequestKind::Host)
        terms << (grant.kind == api::RequestKind::HostCommand ? tr("host command")
                                                              : QString(nameOf(grant.kind)));
    if (!grant.choice.empty())
        terms << shown(grant.choice);
    if (grant.isPrivate)
        terms << tr("private address");
    if (grant.expires)
        terms << tr("%1 left").arg(shownDuration(grant.expires.ms - text::nowMs()));
    else if (grant.scope == api::Scope::Project)
        terms << tr("always in this project");
    else if (grant.scope == api::Scope::Once)
        terms << (grant.kind == api::RequestKind::Host ? tr("the next connection") : tr("the next try"));
    else
        terms << tr("this run");
    m_terms->setText(terms.join(", "));
    m_terms->setInk(grant.verdict == api::Verdict::Deny ? theme::Color::Bad : theme::Color::Muted);
}

} // namespace paddock::ui
