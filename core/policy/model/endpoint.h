#pragma once

#include "core/policy/model/host.h"

namespace paddock::policy {

/// Where an http:// or https:// address leads.
struct Endpoint {
    Host host;
    std::uint16_t port = 0;
    bool tls = false;

    /// The error is the cause alone, and quotes nothing, since an address may hold a key.
    static Result<Endpoint> parse(std::string_view address);

    /// "https://api.example.com", with the port unless it is the usual one.
    std::string origin() const;
    /// Whether it is the computer of whoever dials it, with no lookup.
    bool isLoopback() const;
};

} // namespace paddock::policy
