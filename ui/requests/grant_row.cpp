#include "ui/requests/grant_row.h"

#include "core/base/text/words.h"
#include "ui/client/api.h"
#include "ui/kit/guarded_button.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QGridLayout>
#include <QTimer>

namespace paddock::ui {

GrantRow::GrantRow(Api& api, const QJsonObject& grant, QWidget* parent)
    : QWidget(parent), m_grant(grant), m_terms(new Paragraph({}, theme::Font::Small, theme::Color::Muted))
{
    const auto target = shown(grant["target"]);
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
        api.call("grant.revoke", {{"id", m_grant.value("id")}}, this, [this](const Api::Reply& reply) {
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
    const auto& grant = std::as_const(m_grant);
    QStringList terms;
    if (grant["verdict"] == "deny")
        terms << tr("denied");
    if (grant["kind"] != "host")
        terms << (grant["kind"] == "run" ? tr("host command") : shown(grant["kind"]));
    if (grant["choice"].isString())
        terms << shown(grant["choice"]);
    if (grant["private"].toBool())
        terms << tr("private address");
    if (const auto expires = timeOf(grant["expires"]))
        terms << tr("%1 left").arg(shownDuration(expires - text::nowMs()));
    else if (grant["scope"] == "project")
        terms << tr("always in this project");
    else if (grant["scope"] == "once")
        terms << (grant["kind"] == "host" ? tr("the next connection") : tr("the next try"));
    else
        terms << tr("this run");
    m_terms->setText(terms.join(", "));
    m_terms->setInk(grant["verdict"] == "deny" ? theme::Color::Bad : theme::Color::Muted);
}

} // namespace paddock::ui
