#include "core/network/gate/proxy_head.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace paddock::gate {
namespace {

bool isPlainLine(std::string_view line)
{
    return std::ranges::none_of(line, [](unsigned char byte) { return byte < ' ' && byte != '\t'; });
}

bool isFieldName(std::string_view name)
{
    return !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == name.npos;
}

} // namespace

Result<RequestForProxy> rewriteForProxy(std::string_view head, const std::string& authority)
{
    const auto nextLine = [&] {
        const auto line = head.substr(0, head.find("\r\n"));
        head.remove_prefix(line.size() + 2);
        return line;
    };
    const auto first = nextLine();
    const auto words = text::split(first, ' ');
    // TRACE is not among them, since it would echo the proxy's password.
    constexpr std::array methods{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"};
    if (!isPlainLine(first) || first.contains('\t') || words.size() != 3 ||
        std::ranges::count(methods, words[0]) == 0 || !words[1].starts_with('/') ||
        (words[2] != "HTTP/1.1" && words[2] != "HTTP/1.0"))
        return fail(Error::Code::Invalid, "it is not a common HTTP request");

    RequestForProxy request{words[0] + " http://" + authority + words[1] + ' ' + words[2] +
                            "\r\nHost: " + authority + "\r\nConnection: close\r\n"};
    constexpr std::array dropped{"host", "connection", "keep-alive", "expect", "upgrade", "max-forwards"};
    bool sized = false;
    for (auto line = nextLine(); !line.empty(); line = nextLine()) {
        const std::string name = text::lowerAscii(line.substr(0, line.find(':')));
        if (!isPlainLine(line) || !line.contains(':') || !isFieldName(name))
            return fail(Error::Code::Invalid, "a header is malformed");
        const auto value = text::trim(line.substr(name.size() + 1));
        if (name == "transfer-encoding")
            return fail(Error::Code::Invalid, "its body needs a Content-Length");
        if (name == "content-length") {
            const auto [end, error] = std::from_chars(value.begin(), value.end(), request.bodySize);
            if (std::exchange(sized, true) || error != std::errc() || end != value.end())
                return fail(Error::Code::Invalid, "its Content-Length is malformed");
        }
        if (std::ranges::count(dropped, name) == 0 && !name.starts_with("proxy-"))
            request.head.append(line) += "\r\n";
    }
    return request;
}

} // namespace paddock::gate
