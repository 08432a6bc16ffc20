#pragma once

#include "ui/common/pieces.h"
#include "ui/state/state.h"

#include <map>

class QVBoxLayout;

namespace paddock::ui {

class Label;
class RequestCard;

/// The right edge of the window: the requests of every sandbox, then the grants of the one that is shown.
/// It hides itself while it has neither.
class RequestsPanel : public Box {
    Q_OBJECT
public:
    /// More cards than this wait their turn, so that a flood of requests cannot stall the window.
    static constexpr int mostCards = 20;

    RequestsPanel(Api& api, const State& state, QWidget* parent = nullptr);

    /// Whose grants to list: a sandbox, or just `{project}`.
    void setSubject(const QJsonObject& sandbox);
    /// Moves the keyboard here, to a control that answers nothing. False if it is folded away.
    bool enter();

signals:
    void foldedChanged(bool folded);
    void sandboxWanted(const QString& name);

private:
    State::List requestsToShow() const;
    void showRequests();
    void showGrants();
    void fold();

    Api& m_api;
    const State& m_state;
    QJsonObject m_subject;
    State::List m_grants;
    std::map<QString, RequestCard*> m_cards;
    QWidget* m_requestSection;
    QWidget* m_grantSection;
    Label* m_heading;
    Badge* m_count;
    Label* m_more;
    QVBoxLayout* m_cardList;
    QVBoxLayout* m_grantList;
};

} // namespace paddock::ui
