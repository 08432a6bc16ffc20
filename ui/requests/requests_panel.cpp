#include "ui/requests/requests_panel.h"

#include "ui/client/api.h"
#include "ui/kit/label.h"
#include "ui/kit/notice.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/requests/flood_row.h"
#include "ui/requests/grant_row.h"
#include "ui/requests/request_card.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {
namespace {

bool holdsSomething(const api::Request& request)
{
    return request.waiting > 0;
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
      m_count(new Badge), m_failure(new Notice), m_floodList(column(nullptr, theme::space(2))),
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
    requests->addLayout(m_floodList);
    requests->addLayout(m_cardList);

    auto* scroll = new ScrollColumn;
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->rows().setSpacing(theme::space(6));
    scroll->rows().setContentsMargins(theme::space(3), theme::space(4), theme::space(3), theme::space(4));
    scroll->rows().addWidget(m_failure);
    scroll->rows().addWidget(m_requestSection);
    scroll->rows().addWidget(m_grantSection);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeRule(Qt::Vertical));
    layout->addWidget(scroll);

    connect(m_failure->addDismissButton(), &QPushButton::clicked, this, &RequestsPanel::fold);
    connect(&state, &State::requestsChanged, this, &RequestsPanel::showRequests);
    connect(&state, &State::grantsChanged, this, &RequestsPanel::showGrants);
    hide();
}

void RequestsPanel::setSubject(const api::Sandbox& sandbox)
{
    m_subject = sandbox;
    showGrants();
}

bool RequestsPanel::enter()
{
    if (isHidden())
        return false;
    auto* first = m_cards.empty() ? this : m_cardList->itemAt(0)->widget();
    for (auto* button : first->findChildren<QAbstractButton*>())
        if (button->isVisible()) {
            button->setFocus(Qt::ShortcutFocusReason);
            break;
        }
    return true;
}

std::vector<api::Request> RequestsPanel::requestsToShow() const
{
    auto requests = m_state.allRequests();
    std::ranges::stable_partition(requests, holdsSomething);
    std::map<std::string, int> room = m_moreCards;
    std::vector<api::Request> unfolded;
    for (const auto& request : requests)
        if (cardsPerSandbox + room[request.sandbox]-- > 0)
            unfolded.push_back(request);
    return unfolded;
}

void RequestsPanel::showRequests()
{
    // A card lives as long as its request, so that a chosen scope and unfolded details stay.
    std::map<std::string, RequestCard*> cards;
    const auto unfolded = requestsToShow();
    const auto onFailure = [this](const QString& message) { showFailure(message); };
    for (const auto& request : unfolded) {
        const auto& id = request.id;
        const auto known = m_cards.extract(id);
        auto* card = known ? known.mapped() : new RequestCard(m_api, request, onFailure);
        if (!known)
            connect(card, &RequestCard::sandboxWanted, this, &RequestsPanel::sandboxWanted);
        // A sandbox with no main command has the title "Idle", which names nobody.
        const auto* owner = m_state.findSandbox(request.sandbox);
        const auto agent = owner && !owner->command.empty() ? shown(owner->program) : QString();
        card->setRequest(request, agent.isEmpty() ? shown(request.sandbox) : agent);
        if (const int position = static_cast<int>(cards.size()); m_cardList->indexOf(card) != position) {
            m_cardList->removeWidget(card);
            m_cardList->insertWidget(position, card);
        }
        cards[id] = card;
    }
    for (const auto& [id, answered] : std::exchange(m_cards, cards)) {
        // Left to itself the keyboard would move on to another button, where the same key would act again.
        if (answered->isAncestorOf(window()->focusWidget()))
            emit left();
        m_cardList->removeWidget(answered);
        answered->hide();
        answered->deleteLater();
    }

    const auto waiting = std::ranges::count_if(m_state.allRequests(), holdsSomething);
    m_heading->setText(waiting > 0 ? tr("Waiting for you") : tr("Not answered"));
    m_count->set(QString::number(waiting), theme::Color::Waiting, theme::Color::WaitingFill);
    m_count->setVisible(waiting > 0);
    showFloods(unfolded);
    fold();
}

void RequestsPanel::showFloods(const std::vector<api::Request>& unfolded)
{
    struct Tally {
        int all = 0;
        int cards = 0;
        int overflow = 0;
    };
    std::map<std::string, Tally> tallies;
    for (const auto& request : m_state.allRequests()) {
        Tally& tally = tallies[request.sandbox];
        ++tally.all;
        tally.overflow = static_cast<int>(request.overflow);
    }
    for (const auto& request : unfolded)
        ++tallies[request.sandbox].cards;

    std::map<std::string, FloodRow*> floods;
    for (const auto& [sandbox, tally] : tallies) {
        if (tally.all <= cardsPerSandbox)
            continue;
        const auto known = m_floods.extract(sandbox);
        floods[sandbox] = known ? known.mapped() : makeFloodRow(sandbox);
        floods[sandbox]->setCounts(tally.all - tally.cards, tally.overflow);
    }
    for (const auto& [sandbox, over] : std::exchange(m_floods, floods)) {
        m_moreCards.erase(sandbox);
        over->hide();
        over->deleteLater();
    }
}

FloodRow* RequestsPanel::makeFloodRow(const std::string& sandbox)
{
    auto* row = new FloodRow(shown(sandbox));
    m_floodList->addWidget(row);
    connect(row, &FloodRow::moreWanted, this, [this, sandbox] {
        m_moreCards[sandbox] += 2 * cardsPerSandbox;
        showRequests();
    });
    connect(row, &FloodRow::denialWanted, this, [this, sandbox] {
        m_api.call(api::RequestDenyAll{.sandbox = sandbox}, this, [this](const auto& reply) {
            if (!reply)
                showFailure(sentence(reply.error()));
        });
    });
    return row;
}

void RequestsPanel::showFailure(const QString& message)
{
    m_failure->complain(message);
    fold();
}

void RequestsPanel::showGrants()
{
    const auto grants = m_state.grantsOf(m_subject);
    if (std::exchange(m_grants, grants) == grants)
        return;
    clearLayout(*m_grantList);
    const auto list = [&](const QString& title, api::Verdict verdict) {
        bool first = true;
        for (const auto& grant : grants) {
            if (grant.verdict != verdict)
                continue;
            if (std::exchange(first, false)) {
                m_grantList->addSpacing(m_grantList->count() == 0 ? 0 : theme::space(3));
                m_grantList->addWidget(new Label(title, theme::Font::Caption, theme::Color::Muted));
            }
            m_grantList->addWidget(new GrantRow(m_api, grant));
        }
    };
    list(tr("Granted"), api::Verdict::Allow);
    list(tr("Refused"), api::Verdict::Deny);
    fold();
}

void RequestsPanel::fold()
{
    m_requestSection->setVisible(!m_cards.empty());
    m_grantSection->setVisible(!m_grants.empty());
    const bool empty = m_cards.empty() && m_grants.empty() && m_failure->isHidden();
    const bool borrowing =
        (m_borrowing || isHidden()) && std::ranges::any_of(m_state.allRequests(), holdsSomething);
    if (std::exchange(m_borrowing, borrowing) != borrowing)
        emit borrowed(borrowing ? width() : 0);
    if (empty && isAncestorOf(window()->focusWidget()))
        emit left();
    setHidden(empty);
}

} // namespace paddock::ui
