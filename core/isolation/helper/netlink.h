#pragma once

#include "core/base/sys/fd.h"

#include <array>
#include <cstdint>
#include <libmnl/libmnl.h>

namespace paddock::isolation {

/// Netlink messages that go to the kernel in one write. They are all our own and of a fixed size.
class Batch {
public:
    /// Starts a message with `header` as its fixed part. Attributes can be added until the next add().
    template <typename Header>
    nlmsghdr* add(std::uint16_t type, std::uint16_t flags, const Header& header)
    {
        nlmsghdr* message = start(type, flags);
        *static_cast<Header*>(mnl_nlmsg_put_extra_header(message, sizeof header)) = header;
        return message;
    }

    /// Sends the messages on a socket of the NETLINK_* `bus`, and fails if the kernel refused any.
    Result<> send(int bus, std::string_view operation);

private:
    nlmsghdr* start(std::uint16_t type, std::uint16_t flags);
    std::size_t size() const;

    alignas(nlmsghdr) std::array<char, 4096> m_buffer{};
    nlmsghdr* m_last = nullptr;
};

} // namespace paddock::isolation
