#include "ui/kit/notice.h"

#include "ui/kit/paragraph.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {

Notice::Notice(QWidget* parent)
    : Box(theme::Color::Panel, theme::Color::Panel, parent), m_layout(new QHBoxLayout(this)),
      m_mark(new Mark), m_text(new Paragraph)
{
    m_layout->setContentsMargins(theme::space(3), theme::space(2), theme::space(2), theme::space(2));
    m_layout->setSpacing(theme::space(2));
    m_layout->addWidget(m_mark, 0, Qt::AlignTop);
    m_layout->addWidget(m_text, 1);
    hide();
}

void Notice::inform(const QString& text)
{
    tint(theme::Color::Panel);
    m_mark->hide();
    m_text->setText(text);
    show();
}

void Notice::complain(const QString& text)
{
    tint(theme::Color::BadFill);
    m_mark->set(Symbol::Warning, theme::Color::Bad);
    m_mark->show();
    m_text->setText(text);
    show();
}

void Notice::makeBanner()
{
    m_banner = true;
    m_layout->setContentsMargins(theme::space(5), theme::space(2), theme::space(4), theme::space(2));
}

void Notice::tint(theme::Color fill)
{
    setColors(fill, m_banner ? std::nullopt : std::optional(fill));
}

QPushButton* Notice::addButton(const QString& text)
{
    auto* button = new QPushButton(text);
    theme::makeLink(button);
    button->setAutoDefault(false);
    button->setFocusPolicy(Qt::TabFocus);
    m_layout->addWidget(button, 0, Qt::AlignTop);
    return button;
}

QPushButton* Notice::addDismissButton()
{
    auto* button = addButton(tr("Dismiss"));
    connect(button, &QPushButton::clicked, this, &QWidget::hide);
    return button;
}

} // namespace paddock::ui
