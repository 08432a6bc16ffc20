#include "core/network/gate/connection.h"

#include "core/base/text/bytes.h"
#include "core/network/gate/first_bytes.h"

#include <algorithm>

namespace paddock::gate {

using policy::Verdict;

namespace {

/// Whether a connection to this name would be denied by a rule, or have its requests checked.
bool isDeniedOrIntercepted(const ConnectionContext& context, const policy::Host& host, std::uint16_t port)
{
    const auto decision = context.rules->decide(host, port);
    return (decision.verdict == Verdict::Deny && !decision.byDefault) ||
           (context.interceptor && context.interceptor->interestIn(host, port).wanted);
}

} // namespace

bool ConnectionContext::hasRuleFor(const policy::Host& host) const
{
    for (const auto* list : {&rules->allow, &rules->allowPrivate, &rules->deny, &rules->quiet})
        if (std::ranges::any_of(*list, [&](const auto& rule) { return rule.matchesHost(host); }))
            return true;
    return interceptor && interceptor->knows(host);
}

Connection::Connection(ConnectionContext& context, std::uint64_t id, Socket client, Admission admission,
                       std::optional<Owner> owner)
    : m_context(context), m_id(id), m_client(std::move(client)), m_admission(std::move(admission)),
      m_owner(std::move(owner))
{}

void Connection::review()
{
    if (m_state == State::Closed)
        return;
    const auto [wanted, opening, onlyWeb] = interest();
    m_admission.setOpening(opening);
    const auto decision = m_admission.judge(*m_context.rules);
    if (m_intercepted)
        m_intercepted->review();

    const bool isOffered = decision.verdict == Verdict::Allow && wanted && !m_intercepted;
    const bool wentUnread = m_protocol == Protocol::Unknown && traffic().sent > 0;
    if (isOffered && (!onlyWeb || m_protocol == Protocol::Web || wentUnread)) {
        if (m_state == State::Relaying)
            return end("closed, because its host now has a secret or an HTTP rule");
        handOver(decision);
    } else if (m_state == State::Sniffing || m_state == State::Dialing || m_state == State::Relaying ||
               m_state == State::Intercepted) {
        if (decision.verdict != Verdict::Allow)
            end("closed, because the rules no longer allow it");
    } else if (decision.verdict == Verdict::Deny) {
        refuse(decision);
    } else if (decision.verdict == Verdict::Hold) {
        hold(decision);
    } else if (isOffered && !m_hasSniffed) {
        m_lookupRule = decision.rule;
        sniff(std::nullopt);
    } else if (decision.addresses.empty()) {
        resolve(decision);
    } else {
        dial(decision);
    }
}

Interceptor::Interest Connection::interest() const
{
    const auto& interceptor = m_context.interceptor;
    return interceptor ? interceptor->interestIn(m_admission.host(), m_admission.port())
                       : Interceptor::Interest();
}

void Connection::decide(Hold hold, bool allow, std::string rule)
{
    if (m_state != State::Held || hold.isPrivate != m_heldAddress.has_value())
        return;
    if (!allow)
        return refuse({Verdict::Deny, std::move(rule), m_heldAddress});
    m_admission.grant(m_heldAddress, std::move(rule));
    review();
}

void Connection::deny(std::string rule)
{
    refuse({Verdict::Deny, std::move(rule)});
}

void Connection::close(std::optional<std::string> error)
{
    if (m_intercepted && error && (m_state == State::Resolving || m_state == State::Dialing))
        return giveServerToInterceptor(fail(Error::Code::System, std::move(*error)));
    end(std::move(error));
}

Traffic Connection::traffic() const
{
    if (m_relay)
        return {m_id, m_relay->sent(), m_relay->received()};
    return m_intercepted ? Traffic{m_id, m_intercepted->sent(), m_intercepted->received()} : Traffic{m_id};
}

void Connection::end(std::optional<std::string> error)
{
    if (m_state == State::Closed)
        return;
    // The verdict on a name waits for its addresses, which will now never come.
    if (m_state == State::Resolving || m_state == State::Sniffing)
        report({Verdict::Allow, m_lookupRule});
    enter(State::Closed);
    m_context.observer.disconnect({.connection = m_id,
                                   .host = m_admission.host().text(),
                                   .port = m_admission.port(),
                                   .sent = traffic().sent,
                                   .received = traffic().received,
                                   .error = std::move(error)});
    m_context.ended(m_id);
}

// Every change of state comes through here, so that whatever the old one had under way is let go.
void Connection::enter(State state)
{
    switch (std::exchange(m_state, state)) {
    case State::Held:
        --m_context.held;
        m_context.observer.released({m_id, m_heldAddress.has_value()});
        break;
    case State::Sniffing:
        std::exchange(m_sniffer, nullptr)->cancel();
        m_waitingServer.reset();
        break;
    case State::Resolving:
        m_context.lookups.forget(m_admission.host().text(), m_id);
        break;
    case State::Dialing:
        if (m_dialer)
            std::exchange(m_dialer, nullptr)->cancel();
        if (m_tunnel)
            std::exchange(m_tunnel, nullptr)->cancel();
        break;
    case State::Relaying:
        m_relay->abort();
        break;
    case State::Deciding:
    case State::Intercepted:
    case State::Closed:
        break;
    }
    if (state == State::Closed)
        resetAndClose(m_client);
    if (state == State::Closed && m_intercepted)
        m_intercepted->abort();
}

void Connection::hold(const Admission::Decision& decision)
{
    if (m_state == State::Held && m_heldAddress == decision.privateAddress)
        return;
    enter(State::Deciding);
    if (const auto limit = m_context.options.limits.held; m_context.held >= limit)
        return deny("limit: " + std::to_string(limit) + " connections are already waiting for an answer");
    enter(State::Held);
    m_heldAddress = decision.privateAddress;
    ++m_context.held;
    m_context.holding();
    report(decision);
}

void Connection::refuse(const Admission::Decision& decision)
{
    // Reported before the reset, so the denial is known by the time the program fails because of it.
    enter(State::Deciding);
    report(decision);
    if (m_intercepted)
        return giveServerToInterceptor(fail(Error::Code::Untrusted, decision.rule));
    enter(State::Closed);
    m_context.ended(m_id);
}

void Connection::resolve(const Admission::Decision& decision)
{
    m_lookupRule = decision.rule;
    if (m_state == State::Resolving)
        return;
    enter(State::Resolving);
    m_context.lookups.resolve(m_admission.host().text(), m_id,
                              [self = shared_from_this()](const Result<Addresses>& addresses) {
                                  if (addresses)
                                      self->m_admission.setAddresses(*addresses);
                                  else if (self->m_admission.proxy(self->m_context.options.proxies))
                                      self->m_admission.leaveToProxy();
                                  else
                                      return self->close(addresses.error().message());
                                  self->review();
                              });
}

void Connection::dial(const Admission::Decision& decision)
{
    enter(State::Dialing);
    report(decision);
    if (const auto proxy = m_admission.proxy(m_context.options.proxies))
        return tunnel(*proxy, decision.addresses.front());
    if (m_admission.isLeftToProxy())
        return close("the proxy was turned off while the name was looked up");
    m_dialer = std::make_shared<Dialer>(m_context.io, decision.addresses, m_admission.dialPort(),
                                        [self = shared_from_this()](Result<Dialer::Connected> server) {
                                            if (!server)
                                                return self->close(server.error().message());
                                            self->carry(std::move(*server));
                                        });
    m_dialer->start();
}

void Connection::tunnel(const Result<policy::Proxy>& proxy, const policy::Address& checked)
{
    if (!proxy)
        return close(proxy.error().message());
    m_tunnel =
        std::make_shared<ProxyTunnel>(m_context.io, m_context.lookups, m_id,
                                      ProxyTunnel::Route{*proxy, m_admission.host(), m_admission.port()},
                                      [self = shared_from_this(), checked](Result<Socket> server) {
                                          if (!server)
                                              return self->close(server.error().message());
                                          self->carry({std::move(*server), checked});
                                      });
    m_tunnel->start();
}

void Connection::carry(Dialer::Connected server)
{
    // The rules may have changed for this one address while several were being tried.
    m_admission.setAddresses({server.address});
    review();
    if (m_state != State::Dialing)
        return;
    if (m_intercepted)
        return giveServerToInterceptor(sys::UniqueFd(server.socket.release()));
    if (m_protocol == Protocol::Unknown && interest().wanted)
        return sniff(std::move(server.socket));
    relay(std::move(server.socket));
}

void Connection::relay(Socket server)
{
    enter(State::Relaying);
    m_relay = std::make_shared<Relay>(
        std::move(m_client), std::move(server), m_context.buffers,
        [self = shared_from_this()](std::optional<std::string> error) { self->close(std::move(error)); });
    // The relay is this connection's own, and calls nothing once it has been aborted.
    m_relay->checkWith([this](std::string_view bytes) { return checkFirstBytes(bytes); });
    m_relay->start();
}

// One address often serves many names, so a program could otherwise reach them all through one that is
// allowed.
Result<bool> Connection::checkFirstBytes(std::string_view bytes)
{
    if (m_protocol == Protocol::Unknown) {
        m_protocol = protocolOf(bytes);
        if (m_protocol != Protocol::Other && interest().wanted) {
            if (m_protocol == Protocol::Unknown)
                return false;
            return fail(Error::Code::Protocol, "its host has HTTP rules, and it spoke HTTP or TLS too late");
        }
    }
    if (m_admission.host().text() == "localhost")
        return true;
    // Off port 80, Host matters only where it could get a request past the rules for another name.
    const bool isHttpPort = m_admission.port() == 80;
    const auto [kind, name] =
        readFirstBytes(bytes, isHttpPort || (m_context.interceptor && m_protocol == Protocol::Web));
    if (kind == FirstBytes::Kind::Incomplete)
        return false;
    const auto named = policy::Host::parse(name);
    if (kind != FirstBytes::Kind::Malformed && (name.empty() || (named && *named == m_admission.host())))
        return true;
    // A program that dials an address may name any host there, but not one whose rules it would pass by.
    if ((m_admission.host().address() || (kind == FirstBytes::Kind::Http && !isHttpPort)) &&
        !(named && isDeniedOrIntercepted(m_context, *named, m_admission.port())))
        return true;
    const std::string rule = kind == FirstBytes::Kind::Malformed
                                 ? "its TLS greeting is malformed"
                                 : std::string(kind == FirstBytes::Kind::Tls ? "SNI" : "Host") +
                                       " differs from the destination: " + text::visible(name.substr(0, 255));
    report({Verdict::Deny, rule});
    return fail(Error::Code::Protocol, rule);
}

void Connection::report(const Admission::Decision& decision)
{
    // The interceptor's dial has nothing new to tell, unless it is about a private address.
    const bool allows = decision.verdict == Verdict::Allow;
    if (std::exchange(m_reportedAllow, allows) && allows && !decision.privateAddress)
        return;
    const auto& host = m_admission.host();
    m_context.observer.connect({.connection = m_id,
                                .host = host.text(),
                                .port = m_admission.port(),
                                .target = host.withPort(m_admission.port()),
                                .verdict = decision.verdict,
                                .rule = decision.rule,
                                .pid = m_owner ? std::optional(m_owner->pid) : std::nullopt,
                                .process = m_owner ? m_owner->name : "",
                                .isPrivate = decision.privateAddress.has_value(),
                                .address = decision.privateAddress ? decision.privateAddress->text() : "",
                                .quiet = decision.quiet});
}

} // namespace paddock::gate
