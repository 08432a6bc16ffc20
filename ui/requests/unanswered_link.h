#pragma once

#include "core/api/types/requests.h"

#include <QPushButton>

namespace paddock::ui {

class Api;
class State;

/// Counts the requests that nothing waits for any more, and opens their cards for a later answer. It is
/// hidden while there are none.
class UnansweredLink : public QPushButton {
    Q_OBJECT
public:
    UnansweredLink(Api& api, const State& state, QWidget* parent = nullptr);

    /// Without this call it is about all sandboxes.
    void setSandbox(const std::string& name);

signals:
    void changesWanted(const QString& name);

private:
    bool covers(const api::Request& request) const;
    void refresh();
    void open();

    Api& m_api;
    const State& m_state;
    std::string m_sandbox;
};

} // namespace paddock::ui
