#pragma once

#include "core/supervisor/approvals/approvals.h"

/// Ports between a sandbox's loopback and the host's, and the browser logins that need one.
namespace paddock::ports {

class Ports;

/// Gives each run its RunPorts with the policy's `host_ports`, and adds the request kinds "port" and
/// "browser".
void servePorts(Ports& all, supervisor::Services& services, supervisor::Registry& registry,
                supervisor::Approvals& approvals);

/// What the user is asked about a port of the host, and what a grant of it is made from.
approvals::Question hostPortQuestion(std::uint16_t port);

} // namespace paddock::ports
