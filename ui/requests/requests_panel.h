#pragma once

#include "ui/kit/painted_widgets.h"

namespace paddock::ui {

class Api;
class RequestList;
class State;

/// The right edge of the window: the requests that wait, of every sandbox. It is hidden while none does.
class RequestsPanel : public Box {
    Q_OBJECT
public:
    RequestsPanel(Api& api, const State& state, QWidget* parent = nullptr);

    /// Moves the keyboard here, to a control that answers nothing. False if it is hidden.
    bool enter();

signals:
    /// The card that had the keyboard has gone.
    void left();
    /// An answer has failed, perhaps after the panel has gone.
    void failed(const QString& sentence);
    void sandboxWanted(const QString& name);
    void changesWanted(const QString& name);

private:
    RequestList* m_list;
};

} // namespace paddock::ui
