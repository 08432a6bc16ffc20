#pragma once

#include "core/setup/agents/routing.h"
#include "core/supervisor/sandboxes/services.h"

/// The agents' keys that the user has pasted. Only their names are read here: a value becomes a secret of the
/// run like any other from the keyring, and is never a variable that a policy could hand in.
namespace paddock::supervisor {

/// agents::route(), as if each stored key that the user's variables and settings lack were set. For a worker.
Result<agents::Routed> routeWithStoredKeys(const Services& services, const agents::Profile& profile,
                                           agents::RoutingInputs inputs);

/// The `from` of a key that no command prints.
std::string sourceOf(const agents::RoutedKey& key);

} // namespace paddock::supervisor
