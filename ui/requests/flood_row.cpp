#include "ui/requests/flood_row.h"

#include "ui/kit/guarded_button.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QGridLayout>

namespace paddock::ui {

FloodRow::FloodRow(QString sandbox, QWidget* parent)
    : QWidget(parent), m_sandbox(std::move(sandbox)),
      m_text(new Paragraph({}, theme::Font::Small, theme::Color::Muted)),
      m_more(new QPushButton(tr("Show more")))
{
    auto* denyAll = new GuardedButton(tr("Deny all"));
    denyAll->setAccessibleName(tr("Deny all requests of %1").arg(m_sandbox));
    m_more->setAccessibleName(tr("Show more requests of %1").arg(m_sandbox));
    m_more->setFocusPolicy(Qt::TabFocus);
    theme::makeLink(m_more);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_text, 0, 0, 1, 2);
    layout->addWidget(m_more, 1, 0, Qt::AlignLeft);
    layout->addWidget(denyAll, 1, 1, Qt::AlignRight);
    connect(m_more, &QPushButton::clicked, this, &FloodRow::moreWanted);
    connect(denyAll, &QPushButton::clicked, this, &FloodRow::denialWanted);
}

void FloodRow::setCounts(int folded, int overflow)
{
    QStringList sentences{tr("%1 is asking for a lot.").arg(m_sandbox)};
    if (folded > 0)
        sentences << counted(folded, tr("1 more request follows as you answer these."),
                             tr("%1 more requests follow as you answer these."));
    if (overflow > 0)
        sentences << counted(overflow, tr("1 was denied unseen."), tr("%1 were denied unseen."));
    m_text->setText(sentences.join(' '));
    m_more->setVisible(folded > 0);
}

} // namespace paddock::ui
