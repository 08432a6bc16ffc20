#pragma once

#include "core/network/http/certificates.h"

#include <chrono>
#include <map>

namespace paddock::http {

/// Makes one sandbox's TLS sessions. It does nothing until the first is needed.
class Tls {
public:
    Tls(std::string stateFolder, std::string extraRoots)
        : m_stateFolder(std::move(stateFolder)), m_extraRoots(std::move(extraRoots))
    {}

    /// What a client has to ask for, and why it was turned away. It must outlive the handshake.
    struct FirstBytes {
        policy::Host host;
        std::string refusal;
    };

    /// Poses as the host, in HTTP/1.1, to a client whose SNI names it.
    Result<Owned<SSL>> towardsSandbox(FirstBytes& firstBytes);
    /// Fails its handshake unless the server proves that it is `host`.
    Result<Owned<SSL>> towardsServer(const policy::Host& host);

private:
    struct Leaf {
        Identity identity;
        std::chrono::system_clock::time_point made;
    };

    Result<const Identity*> identityOf(const policy::Host& host);

    std::string m_stateFolder;
    std::string m_extraRoots;
    std::optional<Identity> m_authority;
    std::map<std::string, Leaf> m_leaves;
    Owned<SSL_CTX> m_accepting;
    Owned<SSL_CTX> m_connecting;
};

} // namespace paddock::http
