#include "ui/launch/start_page.h"

#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"

#include <QApplication>
#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {

StartPage::StartPage(QWidget* parent)
    : QWidget(parent), m_rows(new QVBoxLayout), m_title(new Paragraph({}, theme::Font::Title)),
      m_text(new Paragraph), m_footnote(new Paragraph({}, theme::Font::Small, theme::Color::Muted)),
      m_notice(new Notice), m_buttons(new QHBoxLayout), m_links(new QHBoxLayout)
{
    auto* icon = new QLabel;
    icon->setPixmap(
        QApplication::windowIcon().pixmap(QSize(4, 4) * fontMetrics().height(), devicePixelRatioF()));
    icon->setAlignment(Qt::AlignCenter);
    for (auto* paragraph : {m_title, m_text, m_footnote})
        paragraph->setAlignment(Qt::AlignCenter);
    m_buttons->setAlignment(Qt::AlignHCenter);
    m_links->setAlignment(Qt::AlignHCenter);
    m_links->setSpacing(theme::space(4));
    m_buttons->setSpacing(theme::space(2));
    m_buttons->setContentsMargins(0, theme::space(2), 0, theme::space(1));

    auto* middle = new QWidget;
    middle->setFixedWidth(32 * fontMetrics().height());
    auto* column = new QVBoxLayout(middle);
    column->setContentsMargins({});
    column->setSpacing(theme::space(3));
    column->addStretch(4);
    column->addWidget(icon);
    column->addWidget(m_title);
    column->addWidget(m_text);
    column->addLayout(m_rows);
    column->addLayout(m_buttons);
    column->addLayout(m_links);
    column->addWidget(m_footnote);
    column->addWidget(m_notice);
    column->addStretch(5);
    (new QHBoxLayout(this))->addWidget(middle);
}

QPushButton* StartPage::addButton(const QString& text)
{
    auto* button = new QPushButton(text);
    if (m_buttons->isEmpty()) {
        theme::makePrimary(button);
        setFocusProxy(button);
    }
    m_buttons->addWidget(button);
    return button;
}

QPushButton* StartPage::addLink(const QString& text)
{
    auto* link = new QPushButton(text);
    theme::makeLink(link);
    m_links->addWidget(link);
    return link;
}

} // namespace paddock::ui
