#pragma once

#include "core/base/sys/fd.h"
#include "core/isolation/wire/wire.h"

#include <optional>
#include <span>

namespace paddock::wire {

enum class Kind : std::uint16_t;

/// One message as it arrived. Its content is untrusted.
struct Message {
    Kind kind{};
    std::string payload;
    std::vector<sys::UniqueFd> fds;

    template <typename T>
    Result<T> as() const
    {
        T value{};
        std::string_view rest = payload;
        if (kind != T::kind)
            return fail(Error::Code::Protocol, "message out of order");
        if (!encoding::get(rest, value) || !rest.empty())
            return fail(Error::Code::Protocol, "malformed message");
        return value;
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
        return sendFrame(frame(value, fds.size()), fds);
    }

    /// For a peer that may have stopped reading: queues the message until flush() gets it out.
    template <typename T>
    void post(const T& value)
    {
        m_outbox += frame(value, 0);
    }
    /// Never blocks. True once nothing is queued.
    Result<bool> flush();

    /// Never blocks. Empty until a whole message has arrived.
    Result<std::optional<Message>> tryReceive();
    /// Waits at most `timeoutMs` for the whole message; a negative timeout waits for ever.
    Result<Message> receive(int timeoutMs = -1);

private:
    struct Header {
        std::uint32_t size;
        Kind kind;
        std::uint16_t fdCount;
    };

    template <typename T>
    static std::string frame(const T& value, std::size_t fdCount)
    {
        std::string bytes(sizeof(Header), '\0');
        encoding::put(bytes, value);
        const Header header{static_cast<std::uint32_t>(bytes.size() - sizeof(Header)), T::kind,
                            static_cast<std::uint16_t>(fdCount)};
        std::memcpy(bytes.data(), &header, sizeof header);
        return bytes;
    }

    Result<> sendFrame(std::string_view bytes, std::span<const int> fds);
    Result<bool> fillTo(std::size_t size);

    sys::UniqueFd m_socket;
    std::uint32_t m_limit = 0;
    std::string m_inbox;
    std::vector<sys::UniqueFd> m_fds;
    std::string m_outbox;
};

} // namespace paddock::wire
