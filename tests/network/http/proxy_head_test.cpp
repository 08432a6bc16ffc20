#include "core/network/gate/proxy_head.h"
#include "tests/support/world/expect.h"

namespace paddock::gate {

TEST(ProxyHead, NamesOnlyTheAllowedHost)
{
    const auto request = test::must(rewriteForProxy(
        "POST /a?b HTTP/1.0\r\nHost: other.test\r\nProxy-X: 1\r\nX-A:b \r\nContent-Length: 12\r\n\r\n",
        "a.test"));
    EXPECT_EQ(request.head,
              "POST http://a.test/a?b HTTP/1.0\r\nHost: a.test\r\nConnection: close\r\nX-A: b\r\n"
              "Content-Length: 12\r\n");
    EXPECT_EQ(request.bodySize, 12U);
}

TEST(ProxyHead, WhatAProxyCouldReadOtherwiseIsRefused)
{
    const auto passes = [](const std::string& head) {
        return rewriteForProxy(head + "\r\n\r\n", "a.test").has_value();
    };
    EXPECT_TRUE(passes("GET / HTTP/1.1"));
    for (const char* line : {"TRACE / HTTP/1.1", "GET http://b.test/ HTTP/1.1", "GET  / HTTP/1.1",
                             "GET /\t HTTP/1.1", "GET / HTTP/2.0"})
        EXPECT_FALSE(passes(line)) << line;
    EXPECT_TRUE(passes("PUT / HTTP/1.1\r\nContent-Length: 1"));
    for (const std::string field :
         {"Content-Length: 1\r\nContent-Length: 1", "Content-Length: +1", "Content-Length: 1, 1",
          "Content-Length:", "Content-Length: 99999999999999999999", "Transfer-Encoding: chunked",
          "A: b\r\n c", "A: b\nHost: b.test", "Host : b.test", "A|B: c"})
        EXPECT_FALSE(passes("PUT / HTTP/1.1\r\n" + field)) << field;
}

} // namespace paddock::gate
