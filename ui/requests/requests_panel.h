#pragma once

#include "ui/client/state.h"
#include "ui/kit/painted_widgets.h"

#include <map>

class QVBoxLayout;

namespace paddock::ui {

class FloodRow;
class Label;
class Notice;
class RequestCard;

/// The right edge of the window: the requests of every sandbox, then the grants of the one that is shown.
/// It hides itself while it has neither.
class RequestsPanel : public Box {
    Q_OBJECT
public:
    /// Further requests of one sandbox are folded, so that a flood neither stalls the window nor hides
    /// others.
    static constexpr int cardsPerSandbox = 5;

    RequestsPanel(Api& api, const State& state, QWidget* parent = nullptr);

    /// Whose grants to list: a sandbox, or one that has only its `project`.
    void setSubject(const api::Sandbox& sandbox);
    /// Moves the keyboard here, to a control that answers nothing. False if it is folded away.
    bool enter();

signals:
    /// The panel's width while it is open only for requests that wait, else 0. Those are soon answered, so
    /// the terminal should keep its columns.
    void borrowed(int pixels);
    /// The card that had the keyboard has gone.
    void left();
    void sandboxWanted(const QString& name);

private:
    std::vector<api::Request> requestsToShow() const;
    void showRequests();
    void showFloods(const std::vector<api::Request>& unfolded);
    FloodRow* makeFloodRow(const std::string& sandbox);
    void showFailure(const QString& message);
    void showGrants();
    void fold();

    Api& m_api;
    const State& m_state;
    bool m_borrowing = false;
    api::Sandbox m_subject;
    std::vector<api::Grant> m_grants;
    std::map<std::string, RequestCard*> m_cards;
    std::map<std::string, FloodRow*> m_floods; ///< By sandbox.
    std::map<std::string, int> m_moreCards;    ///< That the user has unfolded, by sandbox.
    QWidget* m_requestSection;
    QWidget* m_grantSection;
    Label* m_heading;
    Badge* m_count;
    Notice* m_failure;
    QVBoxLayout* m_floodList;
    QVBoxLayout* m_cardList;
    QVBoxLayout* m_grantList;
};

} // namespace paddock::ui
