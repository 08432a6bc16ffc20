#include "ui/changes/file_header.h"

#include "ui/common/label.h"
#include "ui/common/wording.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>

namespace paddock::ui {

FileHeader::FileHeader(QMenu* layoutMenu, QMenu* moreMenu, QWidget* parent)
    : QWidget(parent), m_path(new Label({}, theme::Font::Mono)),
      m_particulars(new Label({}, theme::Font::Small, theme::Color::Muted)),
      m_warnings(new Label({}, theme::Font::Small, theme::Color::Bad)), m_layout(new QPushButton),
      m_viewed(new QCheckBox(tr("Viewed")))
{
    m_path->setElide(Qt::ElideMiddle);
    m_particulars->setElide(Qt::ElideMiddle);
    m_warnings->setWordWrap(true);
    m_layout->setMenu(layoutMenu);
    auto* more = new QPushButton(tr("More"));
    more->setMenu(moreMenu);
    connect(m_viewed, &QCheckBox::clicked, this, &FileHeader::viewedClicked);

    auto* names = new QVBoxLayout;
    names->setSpacing(0);
    names->addWidget(m_path);
    names->addWidget(m_particulars);
    auto* top = new QHBoxLayout;
    top->setSpacing(theme::space(2));
    top->addLayout(names, 1);
    top->addWidget(m_viewed);
    top->addWidget(m_layout);
    top->addWidget(more);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(4), theme::space(2), theme::space(3), theme::space(2));
    layout->setSpacing(theme::space(1));
    layout->addLayout(top);
    layout->addWidget(m_warnings);
}

void FileHeader::showChange(const ReviewState& review, const Change& change)
{
    m_path->setText(shown(change.path));
    const QString particulars = change.particulars();
    m_particulars->setText(particulars.isEmpty() ? tr("Modified") : particulars);
    QStringList warnings = change.flags;
    if (change.conflict)
        warnings.prepend(tr("You changed this file too, so exporting it would lose your edit."));
    m_warnings->setText(QStringLiteral("⚠ ") + warnings.join(QStringLiteral("\n⚠ ")));
    m_warnings->setVisible(!warnings.isEmpty());
    m_viewed->setChecked(review.isViewed(change));
}

void FileHeader::setLayoutName(const QString& name)
{
    m_layout->setText(name);
}

} // namespace paddock::ui
