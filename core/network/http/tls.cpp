#include "core/network/http/tls.h"

#include "core/base/sys/exceptions.h"
#include "core/base/text/bytes.h"

#include <algorithm>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace paddock::http {
namespace {

constexpr std::size_t mostLeaves = 256;
/// A leaf lasts a month.
constexpr std::chrono::days leafLife{20};
constexpr int longestChain = 10;
constexpr std::string_view onlyProtocol = "\x08http/1.1";

Result<Owned<SSL_CTX>> newContext(const SSL_METHOD* method)
{
    Owned<SSL_CTX> context(::SSL_CTX_new(method));
    if (!context || !SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION))
        return failOpenSsl("setting up TLS");
    // HTTP's own framing tells a cut message from a whole one. A resumed session would skip the checks.
    ::SSL_CTX_set_options(context.get(),
                          SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
    ::SSL_CTX_set_num_tickets(context.get(), 0);
    SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                        SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_read_ahead(context.get(), 1);
    return context;
}

int checkServerName(SSL* session, int* alert, void* /*argument*/)
{
    auto& [host, refusal] = *static_cast<Tls::FirstBytes*>(SSL_get_app_data(session));
    const char* name = ::SSL_get_servername(session, TLSEXT_NAMETYPE_host_name);
    const auto named = policy::Host::parse(name ? name : "");
    if (name ? named && *named == host : host.address().has_value())
        return SSL_TLSEXT_ERR_OK;
    refusal = "SNI differs from the destination: " + (name ? text::visible(name) : "there is none");
    *alert = SSL_AD_UNRECOGNIZED_NAME;
    return SSL_TLSEXT_ERR_ALERT_FATAL;
}

int chooseProtocol(SSL* session, const unsigned char** chosen, unsigned char* size,
                   const unsigned char* offered, unsigned offeredSize, void* /*argument*/)
{
    for (unsigned at = 0; at < offeredSize; at += offered[at] + 1U) {
        const std::string_view rest(reinterpret_cast<const char*>(offered + at), offeredSize - at);
        if (rest.starts_with(onlyProtocol) || rest.starts_with("\x08http/1.0")) {
            *size = offered[at];
            *chosen = offered + at + 1;
            return SSL_TLSEXT_ERR_OK;
        }
    }
    static_cast<Tls::FirstBytes*>(SSL_get_app_data(session))->refusal =
        "a host with a secret or an HTTP rule takes only HTTP/1.1, which the program did not offer";
    return SSL_TLSEXT_ERR_ALERT_FATAL;
}

void addRoots(X509_STORE* store, const std::string& pem)
{
    const Owned<BIO> memory(::BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
    while (const Owned<X509> root{::PEM_read_bio_X509(memory.get(), nullptr, nullptr, nullptr)})
        ::X509_STORE_add_cert(store, root.get());
    ::ERR_clear_error();
}

Result<Owned<SSL_CTX>> newConnectingContext(const std::string& extraRoots)
{
    auto context = TRY(newContext(::TLS_client_method()));
    ::SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    X509_STORE* store = ::SSL_CTX_get_cert_store(context.get());
    ::X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    addRoots(store, extraRoots);
    ::SSL_CTX_set_alpn_protos(context.get(), reinterpret_cast<const unsigned char*>(onlyProtocol.data()),
                              onlyProtocol.size());
    return context;
}

} // namespace

void Tls::setLeaf(const std::string& host, std::string pem)
{
    if (m_leaves.size() >= mostLeaves)
        m_leaves.erase(
            std::ranges::max_element(m_leaves, {}, [](const auto& leaf) { return leaf.second.made; }));
    m_leaves.insert_or_assign(host, Leaf{std::move(pem), std::chrono::system_clock::now()});
}

bool Tls::canPoseAs(const policy::Host& host) const
{
    const auto found = m_leaves.find(host.text());
    return found != m_leaves.end() && std::chrono::system_clock::now() - found->second.made < leafLife;
}

Result<const Identity*> Tls::identityOf(const policy::Host& host)
{
    Leaf& leaf = m_leaves.at(host.text());
    if (!leaf.identity)
        leaf.identity = TRY(Identity::fromPem(leaf.pem));
    return &*leaf.identity;
}

// The system's authorities are fetched as servers name them: all of them take tens of milliseconds to parse.
int Tls::verifyServer(X509_STORE_CTX* chain, void* self)
{
    STACK_OF(X509)* sent = ::X509_STORE_CTX_get0_untrusted(chain);
    X509_STORE* store = ::X509_STORE_CTX_get0_store(chain);
    const auto fetched = sys::catching([&] {
        for (int at = 0; at < std::min(sk_X509_num(sent), longestChain); ++at) {
            const X509_NAME* issuer = ::X509_get_issuer_name(sk_X509_value(sent, at));
            const auto hash = ::X509_NAME_hash_ex(issuer, nullptr, nullptr, nullptr);
            addRoots(store, static_cast<Tls*>(self)->m_findRoots(static_cast<std::uint32_t>(hash)));
        }
    });
    return fetched ? ::X509_verify_cert(chain) : 0;
}

Result<Owned<SSL>> Tls::towardsSandbox(FirstBytes& firstBytes)
{
    if (!m_accepting) {
        m_accepting = TRY(newContext(::TLS_server_method()));
        SSL_CTX_set_tlsext_servername_callback(m_accepting.get(), checkServerName);
        ::SSL_CTX_set_alpn_select_cb(m_accepting.get(), chooseProtocol, nullptr);
    }
    const Identity* identity = TRY(identityOf(firstBytes.host));
    Owned<SSL> session(::SSL_new(m_accepting.get()));
    if (!session || !::SSL_use_certificate(session.get(), identity->certificate.get()) ||
        !::SSL_use_PrivateKey(session.get(), identity->key.get()) ||
        !SSL_set_app_data(session.get(), &firstBytes))
        return failOpenSsl("setting up TLS");
    ::SSL_set_accept_state(session.get());
    return session;
}

Result<Owned<SSL>> Tls::towardsServer(const policy::Host& host)
{
    if (!m_connecting) {
        m_connecting = TRY(newConnectingContext(m_extraRoots));
        ::SSL_CTX_set_cert_verify_callback(m_connecting.get(), verifyServer, this);
    }
    Owned<SSL> session(::SSL_new(m_connecting.get()));
    if (!session)
        return failOpenSsl("setting up TLS");
    const char* name = host.text().c_str();
    ::SSL_set_hostflags(session.get(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    const bool named = host.address() ? ::X509_VERIFY_PARAM_set1_ip_asc(::SSL_get0_param(session.get()), name)
                                      : ::SSL_set1_host(session.get(), name) &&
                                            SSL_set_tlsext_host_name(session.get(), name);
    if (!named)
        return failOpenSsl("setting up TLS");
    ::SSL_set_connect_state(session.get());
    return session;
}

} // namespace paddock::http
