#pragma once

#include "core/base/sys/codec.h"
#include "core/base/sys/fd.h"

#include <deque>
#include <span>
#include <vector>

namespace paddock::wire {

enum class Kind : std::uint16_t;

/// One message as it arrived. Its content is untrusted.
struct Message {
    Kind kind{};
    std::string payload;
    std::vector<sys::UniqueFd> fds;

    /// Strings end up in system calls, so one that holds a NUL is malformed.
    template <typename T>
    Result<T> as() const
    {
        if (kind != T::kind)
            return fail(Error::Code::Protocol, "message out of order");
        return codec::decode<T>(payload, codec::Nul::Refused);
    }
};

/// Size-limited messages with descriptors, over a Unix stream socket that it owns.
/// The peer's end of the stream is an error with errnum EPIPE.
class Channel {
public:
    Channel() = default;
    /// A message of more than `limit` bytes is refused on its header alone.
    Channel(sys::UniqueFd socket, std::uint32_t limit) : m_socket(std::move(socket)), m_limit(limit) {}

    int fd() const { return m_socket.get(); }
    void close() { m_socket.reset(); }

    /// Blocks until the message has gone.
    template <typename T>
    Result<> send(const T& value, std::span<const int> fds = {})
    {
        return send(T::kind, codec::encode(value), fds);
    }
    Result<> send(Kind kind, std::string_view payload, std::span<const int> fds) const;

    /// For a peer that may have stopped reading: queues the message until flush() gets it out.
    template <typename T>
    void post(const T& value)
    {
        post(T::kind, codec::encode(value), {});
    }
    void post(Kind kind, std::string_view payload, std::vector<sys::UniqueFd> fds);
    /// Never blocks. True once nothing is queued.
    Result<bool> flush();
    /// Descriptors are scarcer than memory, so each counts as a megabyte.
    std::size_t queuedBytes() const { return m_queuedBytes; }

    /// Never blocks. Empty until a whole message has arrived.
    Result<std::optional<Message>> tryReceive();
    /// Waits at most `timeoutMs` for the whole message; a negative timeout waits for ever.
    Result<Message> receive(int timeoutMs = -1);

private:
    static constexpr std::size_t costOfFd = 1 << 20;

    struct Header {
        std::uint32_t size;
        Kind kind;
        std::uint16_t fdCount;
    };

    /// Descriptors go with the first byte.
    struct Queued {
        std::string bytes;
        std::vector<sys::UniqueFd> fds;
        std::size_t sent = 0;
    };

    static void addFrame(std::string& bytes, Kind kind, std::string_view payload, std::size_t fdCount);
    Result<bool> fillTo(std::size_t size);

    sys::UniqueFd m_socket;
    std::uint32_t m_limit = 0;
    std::string m_inbox;
    std::vector<sys::UniqueFd> m_fds;
    std::deque<Queued> m_outbox;
    std::size_t m_queuedBytes = 0;
};

} // namespace paddock::wire
