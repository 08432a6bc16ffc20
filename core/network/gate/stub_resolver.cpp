#include "core/network/gate/stub_resolver.h"

#include "core/network/gate/dns.h"

#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

namespace paddock::gate {
namespace {

constexpr std::size_t maxQuerySize = 1500;
constexpr std::size_t maxResolverClients = 16;
/// Fewer than the threads of Lookups, which connections need too.
constexpr std::size_t maxReferred = 8;
constexpr std::size_t largestDatagram = 512;
constexpr std::size_t largestOverTcp = 65535;

} // namespace

StubResolver::StubResolver(asio::io_context& io, sys::UniqueFd udp, sys::UniqueFd tcp, NameTable& names,
                           Lookups& lookups, const Rules& rules, std::function<void()> overflowed)
    : m_names(names), m_lookups(lookups), m_rules(rules), m_overflowed(std::move(overflowed)),
      m_udp(io, udp.release()), m_tcp(io, std::move(tcp), [this](Socket socket) { admit(std::move(socket)); })
{
    waitForDatagram();
}

void StubResolver::answer(std::string_view query, std::size_t largest,
                          std::function<void(const std::string&)> send)
{
    if (const auto referral = referralIn(query);
        referral && m_rules->allowsName(referral->owner) && !m_rules->deniesName(referral->name)) {
        // A client over UDP asks again.
        if (m_referred == maxReferred)
            return;
        ++m_referred;
        return m_lookups.resolveRecords(referral->name.text(), referral->type, ++m_lastReferral,
                                        [this, query = std::string(query), largest,
                                         send = std::move(send)](const Result<std::string>& upstream) {
                                            --m_referred;
                                            send(answerFromUpstream(query, upstream.value_or(""), largest));
                                        });
    }
    const bool before = m_names.overflowed();
    const std::string reply = answerQuery(query, m_names);
    if (m_names.overflowed() && !before)
        m_overflowed();
    if (!reply.empty())
        send(reply);
}

void StubResolver::waitForDatagram()
{
    m_udp.async_wait(Watched::wait_read, [this](const ErrorCode& error) {
        if (error)
            return;
        // A lookup is two queries, for IPv4 and IPv6, that arrive together.
        for (int round = 0; round < 8; ++round) {
            char query[maxQuerySize];
            sockaddr_storage storage{};
            auto* peer = reinterpret_cast<sockaddr*>(&storage);
            socklen_t size = sizeof storage;
            const auto length =
                ::recvfrom(m_udp.native_handle(), query, sizeof query, MSG_DONTWAIT, peer, &size);
            if (length < 0)
                break;
            answer({query, static_cast<std::size_t>(length)}, largestDatagram,
                   [this, storage, size](const std::string& reply) {
                       ::sendto(m_udp.native_handle(), reply.data(), reply.size(), MSG_DONTWAIT,
                                reinterpret_cast<const sockaddr*>(&storage), size);
                   });
        }
        waitForDatagram();
    });
}

void StubResolver::admit(Socket socket)
{
    // The oldest makes room, so clients that linger cannot lock out the rest.
    m_clients.remove_if([](const auto& client) { return client.expired(); });
    if (m_clients.size() >= maxResolverClients) {
        resetAndClose(m_clients.front().lock()->socket);
        m_clients.pop_front();
    }
    tuneForRelay(socket.native_handle());
    const auto client = std::make_shared<Client>(Client{std::move(socket)});
    m_clients.push_back(client);
    readLength(client);
}

void StubResolver::readLength(const ClientPointer& client)
{
    asio::async_read(client->socket, asio::buffer(client->length),
                     [this, client](const ErrorCode& error, std::size_t) {
                         if (!error)
                             readQuery(client);
                     });
}

void StubResolver::readQuery(const ClientPointer& client)
{
    const std::size_t length = client->length[0] << 8 | client->length[1];
    if (length > maxQuerySize)
        return;
    client->message.resize(length);
    asio::async_read(client->socket, asio::buffer(client->message),
                     [this, client](const ErrorCode& error, std::size_t) {
                         if (!error)
                             answer(client->message, largestOverTcp,
                                    std::bind_front(&StubResolver::writeReply, this, client));
                     });
}

void StubResolver::writeReply(const ClientPointer& client, const std::string& reply)
{
    client->message =
        std::string{static_cast<char>(reply.size() >> 8), static_cast<char>(reply.size())} + reply;
    asio::async_write(client->socket, asio::buffer(client->message),
                      [this, client](const ErrorCode& error, std::size_t) {
                          if (!error)
                              readLength(client);
                      });
}

} // namespace paddock::gate
