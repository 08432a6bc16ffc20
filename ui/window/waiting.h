#pragma once

#include "ui/client/state.h"

namespace paddock::ui {

/// The requests that hold something up, oldest first.
inline std::vector<api::Request> waitingRequests(const State& state)
{
    auto requests = state.allRequests();
    std::erase_if(requests, [](const api::Request& request) { return request.waiting == 0; });
    return requests;
}

} // namespace paddock::ui
