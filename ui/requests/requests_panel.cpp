#include "ui/requests/requests_panel.h"

#include "ui/common/label.h"
#include "ui/common/scroll_column.h"
#include "ui/common/wording.h"
#include "ui/requests/grant_row.h"
#include "ui/requests/request_card.h"

#include <QAbstractButton>
#include <QBoxLayout>

namespace paddock::ui {
namespace {

bool holdsSomething(const QJsonObject& request)
{
    return request["waiting"].toInt() > 0;
}

QVBoxLayout* column(QWidget* owner, int spacing)
{
    auto* layout = new QVBoxLayout(owner);
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    return layout;
}

} // namespace

RequestsPanel::RequestsPanel(Api& api, const State& state, QWidget* parent)
    : Box(theme::Color::Panel, {}, parent), m_api(api), m_state(state), m_requestSection(new QWidget),
      m_grantSection(new QWidget), m_heading(new Label({}, theme::Font::Caption, theme::Color::Muted)),
      m_count(new Badge), m_more(new Label({}, theme::Font::Small, theme::Color::Muted)),
      m_cardList(column(nullptr, theme::space(3))), m_grantList(column(m_grantSection, theme::space(2)))
{
    setAccessibleName(tr("Requests"));
    setFixedWidth(19 * fontMetrics().height());

    auto* title = new QHBoxLayout;
    title->addWidget(m_heading);
    title->addWidget(m_count);
    title->addStretch();
    m_heading->setMinimumHeight(badgeSize("0").height());
    auto* requests = column(m_requestSection, theme::space(2));
    requests->addLayout(title);
    requests->addLayout(m_cardList);
    requests->addWidget(m_more);

    auto* scroll = new ScrollColumn;
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->rows().setSpacing(theme::space(6));
    scroll->rows().setContentsMargins(theme::space(3), theme::space(4), theme::space(3), theme::space(4));
    scroll->rows().addWidget(m_requestSection);
    scroll->rows().addWidget(m_grantSection);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeRule(Qt::Vertical));
    layout->addWidget(scroll);

    connect(&state, &State::requestsChanged, this, &RequestsPanel::showRequests);
    connect(&state, &State::grantsChanged, this, &RequestsPanel::showGrants);
    hide();
}

void RequestsPanel::setSubject(const QJsonObject& sandbox)
{
    m_subject = sandbox;
    showGrants();
}

bool RequestsPanel::enter()
{
    if (isHidden())
        return false;
    auto* first = m_cards.empty() ? m_grantSection : m_cardList->itemAt(0)->widget();
    for (auto* button : first->findChildren<QAbstractButton*>())
        if (button->isVisible()) {
            button->setFocus(Qt::ShortcutFocusReason);
            break;
        }
    return true;
}

State::List RequestsPanel::requestsToShow() const
{
    auto requests = m_state.requests();
    std::ranges::stable_partition(requests, holdsSomething);
    return requests.mid(0, mostCards);
}

void RequestsPanel::showRequests()
{
    // A card lives as long as its request, so that a chosen scope and unfolded details stay.
    std::map<QString, RequestCard*> cards;
    for (const auto& request : requestsToShow()) {
        const auto id = request["id"].toVariant().toString();
        const auto known = m_cards.extract(id);
        auto* card = known ? known.mapped() : new RequestCard(m_api);
        if (!known)
            connect(card, &RequestCard::sandboxWanted, this, &RequestsPanel::sandboxWanted);
        const auto agent = shown(m_state.sandbox(request["sandbox"].toString()).value("title"));
        card->setRequest(request, agent.isEmpty() ? shown(request["sandbox"]) : agent);
        if (const int position = static_cast<int>(cards.size()); m_cardList->indexOf(card) != position) {
            m_cardList->removeWidget(card);
            m_cardList->insertWidget(position, card);
        }
        cards[id] = card;
    }
    for (const auto& [id, answered] : std::exchange(m_cards, cards)) {
        m_cardList->removeWidget(answered);
        answered->hide();
        answered->deleteLater();
    }

    const auto waiting = std::ranges::count_if(m_state.requests(), holdsSomething);
    const auto unseen = m_state.requests().size() - std::ssize(m_cards);
    m_heading->setText(waiting > 0 ? tr("Waiting for you") : tr("Not answered"));
    m_count->set(QString::number(waiting), theme::Color::Waiting, theme::Color::WaitingFill);
    m_count->setVisible(waiting > 0);
    m_more->setText(
        counted(unseen, tr("1 more follows as you answer these"), tr("%1 more follow as you answer these")));
    m_more->setVisible(unseen > 0);
    fold();
}

void RequestsPanel::showGrants()
{
    const auto grants = m_state.grantsFor(m_subject);
    if (std::exchange(m_grants, grants) == grants)
        return;
    clearLayout(*m_grantList);
    const auto list = [&](const QString& title, const char* verdict) {
        bool first = true;
        for (const auto& grant : grants) {
            if (grant["verdict"] != verdict)
                continue;
            if (std::exchange(first, false)) {
                m_grantList->addSpacing(m_grantList->count() == 0 ? 0 : theme::space(3));
                m_grantList->addWidget(new Label(title, theme::Font::Caption, theme::Color::Muted));
            }
            m_grantList->addWidget(new GrantRow(m_api, grant));
        }
    };
    list(tr("Granted"), "allow");
    list(tr("Refused"), "deny");
    fold();
}

void RequestsPanel::fold()
{
    m_requestSection->setVisible(!m_cards.empty());
    m_grantSection->setVisible(!m_grants.isEmpty());
    const bool empty = m_cards.empty() && m_grants.isEmpty();
    if (empty == isHidden())
        return;
    emit foldedChanged(empty);
    setHidden(empty);
}

} // namespace paddock::ui
