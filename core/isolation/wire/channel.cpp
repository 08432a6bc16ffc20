#include "core/isolation/wire/channel.h"

#include "core/base/sys/sockets.h"

#include <array>
#include <chrono>
#include <cstring>
#include <poll.h>

namespace paddock::wire {

void Channel::addFrame(std::string& bytes, Kind kind, std::string_view payload, std::size_t fdCount)
{
    const Header header{static_cast<std::uint32_t>(payload.size()), kind,
                        static_cast<std::uint16_t>(fdCount)};
    bytes.append(reinterpret_cast<const char*>(&header), sizeof header).append(payload);
}

Result<> Channel::send(Kind kind, std::string_view payload, std::span<const int> fds) const
{
    std::string frame;
    addFrame(frame, kind, payload, fds.size());
    for (std::string_view bytes = frame; !bytes.empty();)
        bytes.remove_prefix(TRY(sys::sendWithFds(fd(), bytes, std::exchange(fds, {}))));
    return {};
}

void Channel::post(Kind kind, std::string_view payload, std::vector<sys::UniqueFd> fds)
{
    // Small messages share a system call.
    constexpr std::size_t mostShared = 32 << 10;
    const std::size_t fdCount = fds.size();
    if (m_outbox.empty() || fdCount > 0 || m_outbox.back().bytes.size() > mostShared)
        m_outbox.push_back({{}, std::move(fds)});
    addFrame(m_outbox.back().bytes, kind, payload, fdCount);
    m_queuedBytes += sizeof(Header) + payload.size() + fdCount * costOfFd;
}

Result<bool> Channel::flush()
{
    while (!m_outbox.empty()) {
        Queued& next = m_outbox.front();
        std::vector<int> fds;
        fds.reserve(next.fds.size());
        for (const auto& owned : next.fds)
            fds.push_back(owned.get());
        const auto sent =
            sys::sendWithFds(fd(), std::string_view(next.bytes).substr(next.sent), fds, MSG_DONTWAIT);
        if (!sent && sent.error().errnum() == EAGAIN)
            return false;
        if (!sent)
            return fail(sent.error());
        m_queuedBytes -= std::exchange(next.fds, {}).size() * costOfFd;
        next.sent += *sent;
        m_queuedBytes -= *sent;
        if (next.sent == next.bytes.size())
            m_outbox.pop_front();
    }
    return true;
}

// Never reads past the message, so that descriptors cannot be taken for the wrong one.
Result<bool> Channel::fillTo(std::size_t size)
{
    std::array<char, 72 << 10> buffer;
    while (m_inbox.size() < size) {
        const auto room = std::span(buffer).first(std::min(buffer.size(), size - m_inbox.size()));
        const auto count = sys::receiveWithFds(fd(), room, m_fds, MSG_DONTWAIT);
        if (!count && count.error().errnum() == EAGAIN)
            return false;
        if (count ? *count == 0 : count.error().errnum() == ECONNRESET)
            return fail(Error(Error::Code::System, "the connection was closed", EPIPE));
        if (!count)
            return fail(count.error());
        if (m_fds.size() > sys::maxFdsPerMessage)
            return fail(Error::Code::Protocol, "message with too many descriptors");
        m_inbox.append(buffer.data(), *count);
    }
    return true;
}

Result<std::optional<Message>> Channel::tryReceive()
{
    if (!TRY(fillTo(sizeof(Header))))
        return std::nullopt;
    Header header{};
    std::memcpy(&header, m_inbox.data(), sizeof header);
    if (header.size > m_limit)
        return fail(Error::Code::Limit, "message larger than " + std::to_string(m_limit) + " bytes");
    if (!TRY(fillTo(sizeof header + header.size)))
        return std::nullopt;
    if (m_fds.size() != header.fdCount)
        return fail(Error::Code::Protocol, "message with the wrong number of descriptors");
    m_inbox.erase(0, sizeof header);
    return Message{header.kind, std::exchange(m_inbox, {}), std::exchange(m_fds, {})};
}

Result<Message> Channel::receive(int timeoutMs)
{
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + std::chrono::milliseconds(timeoutMs);
    for (;;) {
        if (auto message = TRY(tryReceive()))
            return std::move(*message);
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
        if ((timeoutMs >= 0 && left <= 0) ||
            !sys::waitFor(fd(), POLLIN, timeoutMs < 0 ? -1 : static_cast<int>(left)))
            return fail(Error::system(ETIMEDOUT, "waiting for a message"));
    }
}

} // namespace paddock::wire
