#pragma once

#include "core/network/gate/http_message.h"
#include "core/network/http/secret.h"

/// Keys in requests. `secrets` are always those of the request's host.
namespace paddock::http {

/// Where the request carries a key that is none of the placeholders, such as "the Authorization header".
std::optional<std::string> findForeignKey(const Head& request, const std::vector<const Secret*>& secrets);

/// Replaces placeholders in the query, in headers and inside Basic credentials, and returns whose they were.
std::vector<const Secret*> putSecretsIn(Head& request, const std::vector<const Secret*>& secrets);

} // namespace paddock::http
