#pragma once

#include "core/base/sys/fd.h"
#include "core/policy/model/address.h"

#include <utility>

// After <utility>, because Boost 1.74 uses std::exchange without including it.
#define BOOST_ASIO_NO_DEPRECATED
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

/// What the gate's own files share about Asio and sockets. Not for use outside this folder.
namespace paddock::gate {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using Socket = asio::ip::tcp::socket;
using Watched = asio::posix::stream_descriptor;

asio::ip::tcp::endpoint toAsio(const policy::Address& address, std::uint16_t port);

/// Makes any connected stream socket a non-blocking Socket.
Result<Socket> adoptSocket(asio::io_context& io, sys::UniqueFd socket);
/// Sets what a relayed socket needs. Accepted sockets inherit it from their listener.
void tuneForRelay(int socket);
/// Closes with a reset, so that the peer sees an error and not the end of a complete stream.
void resetAndClose(Socket& socket);
/// Whether an address leads to this machine.
bool isLocal(const policy::Address& address);

} // namespace paddock::gate
