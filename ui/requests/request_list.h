#pragma once

#include "ui/client/state.h"

#include <QWidget>
#include <functional>
#include <map>

class QVBoxLayout;

namespace paddock::ui {

class FloodRow;
class RequestCard;

/// A card for each request that passes a test.
class RequestList : public QWidget {
    Q_OBJECT
public:
    /// Further requests of one sandbox are folded, so that a flood neither stalls the window nor hides
    /// others.
    static constexpr int cardsPerSandbox = 5;

    using Filter = std::function<bool(const api::Request&)>;

    RequestList(Api& api, const State& state, Filter filter, QWidget* parent = nullptr);

    /// Moves the keyboard to the first card, to a control that answers nothing.
    void enter();

signals:
    /// `count` includes those that are folded.
    void changed(int count);
    /// The card that had the keyboard has gone.
    void left();
    void failed(const QString& sentence);
    void sandboxWanted(const QString& name);
    void changesWanted(const QString& name);

private:
    void showRequests();
    void showFloods(const std::vector<api::Request>& all, const std::vector<api::Request>& unfolded);
    FloodRow* makeFloodRow(const std::string& sandbox);

    Api& m_api;
    const State& m_state;
    Filter m_filter;
    std::map<std::string, RequestCard*> m_cards;
    std::map<std::string, FloodRow*> m_floods; ///< By sandbox.
    std::map<std::string, int> m_moreCards;    ///< That the user has unfolded, by sandbox.
    std::map<std::string, QString> m_titles;   ///< As the cards show them, by sandbox.
    QVBoxLayout* m_floodList;
    QVBoxLayout* m_cardList;
};

} // namespace paddock::ui
