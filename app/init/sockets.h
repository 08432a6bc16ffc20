#pragma once

#include "core/isolation/wire/socket_messages.h"

namespace paddock::init {

/// Answers the request, also if the sockets cannot be made. Fails only if the channel does.
Result<> sendSockets(wire::Channel& daemon, const wire::MakeSockets& request);

} // namespace paddock::init
