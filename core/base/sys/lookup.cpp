#include "core/base/sys/lookup.h"

#include <algorithm>
#include <array>
#include <memory>
#include <netdb.h>
#include <resolv.h>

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

Result<std::string> lookUpRecords(const std::string& name, std::uint16_t type)
{
    struct __res_state state{};
    TRY(check(::res_ninit(&state), "reading the resolver's settings"));
    std::array<unsigned char, NS_PACKETSZ> query{};
    std::string reply(NS_MAXMSG, '\0');
    int size = ::res_nmkquery(&state, ns_o_query, name.c_str(), ns_c_in, type, nullptr, 0, nullptr,
                              query.data(), query.size());
    if (size > 0)
        size = ::res_nsend(&state, query.data(), size, reinterpret_cast<unsigned char*>(reply.data()),
                           NS_MAXMSG);
    ::res_nclose(&state);
    if (size < 0)
        return fail(Error::Code::NotFound, "looking up " + name + ": no name server answered");
    reply.resize(std::min(size, NS_MAXMSG));
    return reply;
}

} // namespace paddock::sys
