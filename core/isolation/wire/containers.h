#pragma once

#include "core/isolation/wire/messages.h"

/// What the daemon, the helper and init agree on for a sandbox that may run containers.
namespace paddock::wire {

/// The helper's mode in which its caller maps its ids, after the Hello: the user's own, and then the
/// subordinate ones, each to itself. A sandbox that it launches is made for containers.
constexpr const char* subordinateIdsMode = "--subordinate-ids";

/// Gives the file that comes with it to other ids that the helper has. It is valid when OpenLocked is, and
/// is answered with Found.
struct ChangeOwner {
    static constexpr Kind kind{50};
    std::uint32_t user = 0;
    std::uint32_t group = 0;
};

/// If this exists as init starts, init listens on `engineSocket`, and runs it at the first connection.
constexpr const char* engineScript = "/run/paddock/containers/engine";
constexpr const char* layersScript = "/run/paddock/containers/layers";
constexpr const char* engineSocket = "/run/docker.sock";
constexpr const char* engineLog = "/run/containers.log";
/// isolation::ownAddressV4, at which containers reach the sandbox.
constexpr const char* sandboxAddress = "198.19.0.1";

} // namespace paddock::wire
