#include "ui/requests/request_list.h"

#include "ui/client/status.h"
#include "ui/kit/wording.h"
#include "ui/requests/flood_row.h"
#include "ui/requests/request_card.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <algorithm>

namespace paddock::ui {

RequestList::RequestList(Api& api, const State& state, Filter filter, QWidget* parent)
    : QWidget(parent), m_api(api), m_state(state), m_filter(std::move(filter)), m_floodList(new QVBoxLayout),
      m_cardList(new QVBoxLayout)
{
    m_cardList->setSpacing(theme::space(3));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(2));
    layout->addLayout(m_floodList);
    layout->addLayout(m_cardList);
    connect(&state, &State::requestsChanged, this, &RequestList::showRequests);
    connect(&state, &State::sandboxesChanged, this, [this] {
        if (std::ranges::any_of(m_titles, [this](const auto& entry) {
                const auto* sandbox = m_state.findSandbox(entry.first);
                return sandbox && Status::titleOf(*sandbox) != entry.second;
            }))
            showRequests();
    });
    showRequests();
}

void RequestList::enter()
{
    if (m_cards.empty())
        return;
    for (auto* button : m_cardList->itemAt(0)->widget()->findChildren<QAbstractButton*>())
        if (button->isVisible())
            return button->setFocus(Qt::ShortcutFocusReason);
}

void RequestList::showRequests()
{
    std::vector<api::Request> all;
    std::ranges::copy_if(m_state.allRequests(), std::back_inserter(all), m_filter);
    std::map<std::string, int> room = m_moreCards;
    std::vector<api::Request> unfolded;
    for (const auto& request : all)
        if (cardsPerSandbox + room[request.sandbox]-- > 0)
            unfolded.push_back(request);

    // A card lives as long as its request, so that a chosen scope and unfolded details stay.
    std::map<std::string, RequestCard*> cards;
    m_titles.clear();
    const auto onFailure = [this](const QString& message) { emit failed(message); };
    for (const auto& request : unfolded) {
        const auto& id = request.id;
        const auto known = m_cards.extract(id);
        auto* card = known ? known.mapped() : new RequestCard(m_api, request, onFailure);
        if (!known) {
            connect(card, &RequestCard::sandboxWanted, this, &RequestList::sandboxWanted);
            connect(card, &RequestCard::changesWanted, this, &RequestList::changesWanted);
        }
        // A sandbox with no main command has the program "Idle", which names nobody.
        const auto* owner = m_state.findSandbox(request.sandbox);
        const auto agent = owner && !owner->command.empty() ? shown(owner->program) : QString();
        m_titles[request.sandbox] = owner ? Status::titleOf(*owner) : shown(request.sandbox);
        card->setRequest(request, agent.isEmpty() ? shown(request.sandbox) : agent,
                         m_titles[request.sandbox]);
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

    showFloods(all, unfolded);
    emit changed(static_cast<int>(all.size()));
}

void RequestList::showFloods(const std::vector<api::Request>& all, const std::vector<api::Request>& unfolded)
{
    struct Tally {
        int all = 0;
        int cards = 0;
        int overflow = 0;
    };
    std::map<std::string, Tally> tallies;
    for (const auto& request : all) {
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

FloodRow* RequestList::makeFloodRow(const std::string& sandbox)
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
                emit failed(sentence(reply.error()));
        });
    });
    return row;
}

} // namespace paddock::ui
