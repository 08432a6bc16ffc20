#include "core/base/sys/lookup.h"

#include <algorithm>
#include <memory>
#include <netdb.h>

namespace paddock::sys {

Result<RawAddresses> lookUpHost(const std::string& name)
{
    constexpr std::size_t mostAddresses = 16;
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    const int status = ::getaddrinfo(name.c_str(), nullptr, &hints, &first);
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> list(first, ::freeaddrinfo);

    const auto bytesOf = [](const auto& number) {
        return std::string(reinterpret_cast<const char*>(&number), sizeof number);
    };
    RawAddresses addresses;
    for (const addrinfo* entry = first; entry && addresses.size() < mostAddresses; entry = entry->ai_next) {
        auto address = entry->ai_family == AF_INET
                           ? std::string(10, '\0') + "\xff\xff" +
                                 bytesOf(reinterpret_cast<const sockaddr_in*>(entry->ai_addr)->sin_addr)
                           : bytesOf(reinterpret_cast<const sockaddr_in6*>(entry->ai_addr)->sin6_addr);
        if (std::ranges::count(addresses, address) == 0)
            addresses.push_back(std::move(address));
    }
    if (addresses.empty())
        return fail(Error::Code::NotFound, "looking up " + name + ": " + ::gai_strerror(status));
    return addresses;
}

} // namespace paddock::sys
