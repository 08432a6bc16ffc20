#include "ui/review/outcome.h"

#include "ui/kit/click_guard.h"
#include "ui/kit/label.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/spinner.h"

#include <QHBoxLayout>
#include <QPushButton>

namespace paddock::ui {

Outcome::Outcome(QWidget* parent)
    : QWidget(parent), m_spinner(new Spinner), m_symbol(new Mark), m_text(new Label),
      m_offers(new QHBoxLayout)
{
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_text->setSizePolicy({QSizePolicy::Ignored, QSizePolicy::Preferred});
    m_text->setWordWrap(true);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_spinner);
    layout->addWidget(m_symbol);
    layout->addWidget(m_text, 1);
    layout->addLayout(m_offers);
    clear();
}

void Outcome::inform(const QString& text, const QList<Offer>& offers)
{
    constexpr qsizetype longest = 400;
    const auto earlier = findChildren<QPushButton*>();
    const bool replaces = !m_spinner->isHidden() || !earlier.isEmpty();
    m_spinner->hide();
    m_symbol->hide();
    setVisible(!text.isEmpty());
    m_text->setText(text.size() > longest ? text.left(longest) + u'…' : text);
    // One of the buttons may be the caller.
    for (auto* button : earlier) {
        button->hide();
        button->deleteLater();
    }
    for (const auto& offer : offers) {
        auto* button = new QPushButton(offer.text);
        theme::makeLink(button);
        connect(button, &QPushButton::clicked, this, offer.action);
        m_offers->addWidget(button);
        if (replaces)
            ignoreClicksForAMoment(*button);
    }
}

void Outcome::showBusy(const QString& text, const QList<Offer>& offers)
{
    inform(text, offers);
    m_spinner->show();
}

void Outcome::succeed(const QString& text, const QList<Offer>& offers)
{
    inform(text, offers);
    m_symbol->set(Symbol::Tick, theme::Color::Good);
    m_symbol->show();
}

void Outcome::fail(const QString& text, const QList<Offer>& offers)
{
    inform(text, offers);
    m_symbol->set(Symbol::Warning, theme::Color::Bad);
    m_symbol->show();
}

} // namespace paddock::ui
