#include "ui/kit/placeholder.h"

#include "ui/kit/label.h"
#include "ui/kit/spinner.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {

Placeholder::Placeholder(QWidget* parent)
    : QWidget(parent), m_spinner(new Spinner), m_title(new Label({}, theme::Font::Strong)),
      m_detail(new Label({}, theme::Font::Body, theme::Color::Muted)),
      m_retry(new QPushButton(tr("Try again")))
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(8), theme::space(2), theme::space(8), theme::space(2));
    layout->addStretch();
    layout->addWidget(m_spinner, 0, Qt::AlignCenter);
    for (auto* label : {m_title, m_detail}) {
        label->setAlignment(Qt::AlignCenter);
        label->setWordWrap(true);
        layout->addWidget(label);
    }
    layout->addWidget(m_retry, 0, Qt::AlignCenter);
    layout->addStretch();
    m_retry->hide();
    connect(m_retry, &QPushButton::clicked, this, &Placeholder::retry);
}

void Placeholder::showEmpty(const QString& title, const QString& detail)
{
    present(title, detail);
    m_title->setInk(theme::Color::Text);
}

void Placeholder::showLoading(const QString& title, const QString& detail)
{
    present(title, detail);
    m_title->setInk(theme::Color::Muted);
    m_spinner->show();
}

void Placeholder::showError(const QString& title, const QString& detail, bool canRetry)
{
    present(title, detail);
    m_title->setInk(theme::Color::Bad);
    m_retry->setVisible(canRetry);
}

void Placeholder::present(const QString& title, const QString& detail)
{
    m_spinner->hide();
    m_title->setText(title);
    m_detail->setText(detail);
    m_detail->setVisible(!detail.isEmpty());
    m_retry->hide();
}

} // namespace paddock::ui
