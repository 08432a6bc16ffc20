#pragma once

#include "core/network/gate/http_message.h"
#include "core/network/http/plan.h"
#include "core/policy/model/endpoint.h"

/// What becomes of a request. Nothing here does input or output, or remembers anything.
namespace paddock::http {

/// Where a connection leads, as the gate allowed it.
using Destination = policy::Endpoint;

/// A reply that tells the agent why not.
struct Refusal {
    int status = 403;
    std::string type; ///< For programs, such as "denied".
    std::string message;
    std::string advice;          ///< How to ask, or what else to do.
    std::int64_t retryAfter = 0; ///< Seconds, if waiting will help.

    std::string json(const std::string& rule) const;
};

/// It points into the Plan that made it.
struct Decision {
    enum class Action { Refuse, Send, Ask, Mock, DryRun };

    Action action = Action::Refuse;
    std::string rule; ///< What decided, in words.
    Refusal refusal;
    const Rule* matched = nullptr;
    bool beyondRate = false;

    std::string path;    ///< In normal form, if the host has rules. Without the query.
    std::string request; ///< As Permit::request.
    bool webSocket = false;
    bool asksModel = false;
    Head shown;    ///< What will be sent, but with the placeholders.
    Head outgoing; ///< With the secrets, and so only for verified TLS.
    std::vector<const Secret*> secrets;
};

/// Rates are left to the caller. `now` is in milliseconds since 1970.
Decision judge(const Plan& plan, const Destination& destination, const Head& request, std::int64_t now);

/// The command that asks the user for a Permit.
std::string howToAsk(const std::string& request);

} // namespace paddock::http
