#pragma once

#include "core/network/http/certificates.h"

#include <chrono>
#include <functional>
#include <map>

namespace paddock::http {

/// Makes one sandbox's TLS sessions. It does nothing until the first is needed.
class Tls {
public:
    /// Gives the system's authorities, as PEM, whose subject has this hash; see `openssl rehash`.
    using FindRoots = std::function<std::string(std::uint32_t hash)>;

    Tls(FindRoots findRoots, std::string extraRoots)
        : m_findRoots(std::move(findRoots)), m_extraRoots(std::move(extraRoots))
    {}

    /// A key and its certificate, from issueLeaf().
    void setLeaf(const std::string& host, std::string pem);
    /// Whether it has one that is not about to expire.
    bool canPoseAs(const policy::Host& host) const;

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
        std::string pem;
        std::chrono::system_clock::time_point made;
        std::optional<Identity> identity; ///< Once it has been needed.
    };

    Result<const Identity*> identityOf(const policy::Host& host);
    static int verifyServer(X509_STORE_CTX* chain, void* self);

    FindRoots m_findRoots;
    std::string m_extraRoots;
    std::map<std::string, Leaf> m_leaves;
    Owned<SSL_CTX> m_accepting;
    Owned<SSL_CTX> m_connecting;
};

} // namespace paddock::http
