#pragma once

#include "ui/client/state.h"

namespace paddock::ui {

/// The requests that hold something up, oldest first.
inline State::List waitingRequests(const State& state)
{
    auto requests = state.requests();
    requests.removeIf([](const QJsonObject& request) { return request["waiting"].toInt() == 0; });
    return requests;
}

} // namespace paddock::ui
