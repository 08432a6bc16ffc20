#include "core/network/gate/proxy_head.h"

#include "core/base/text/words.h"
#include "core/network/gate/http_message.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace paddock::gate {

Result<RequestForProxy> rewriteForProxy(std::string_view bytes, const std::string& authority)
{
    std::string input(bytes);
    const auto head = TRY(http::Reader(http::Reader::Kind::Request).readHead(input));
    // TRACE is not among them, since it would echo the proxy's password.
    constexpr std::array methods{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"};
    if (!head || std::ranges::count(methods, head->method) == 0 || !head->target.starts_with('/'))
        return fail(Error::Code::Invalid, "it is not a common HTTP request");
    if (head->count("transfer-encoding") > 0)
        return fail(Error::Code::Invalid, "its body needs a Content-Length");

    RequestForProxy request{head->method + " http://" + authority + head->target +
                            (head->isOld ? " HTTP/1.0" : " HTTP/1.1") + "\r\nHost: " + authority +
                            "\r\nConnection: close\r\n"};
    constexpr std::array dropped{"host", "connection", "keep-alive", "expect", "upgrade", "max-forwards"};
    for (const auto& field : head->fields) {
        const std::string name = text::lowerAscii(field.name);
        // HTTP allows more, but proxies differ in what they make of it.
        if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos)
            return fail(Error::Code::Invalid, "a header is malformed");
        const std::string_view value = field.value;
        if (name == "content-length" &&
            std::from_chars(value.begin(), value.end(), request.bodySize).ec != std::errc())
            return fail(Error::Code::Invalid, "its Content-Length is malformed");
        if (std::ranges::count(dropped, name) == 0 && !name.starts_with("proxy-"))
            request.head.append(field.name).append(": ").append(value).append("\r\n");
    }
    return request;
}

} // namespace paddock::gate
