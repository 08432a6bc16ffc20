#include "tests/network/http/http_test.h"

#include "core/network/gate/first_bytes.h"

namespace paddock::test {
namespace {

using namespace std::string_literals;

/// TLS on 8443 and plain HTTP on 8080, as on the usual ports, and on 2525 a server that speaks first and
/// echoes.
constexpr const char* serversOnOtherPorts = R"python(
import socketserver, ssl, sys, threading
class Echo(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"ready\n")
        for line in self.rfile:
            self.wfile.write(line)
def request(*given):
    __import__("__main__").Request(*given)
for port, handler in (8443, request), (8080, request), (2525, Echo):
    server = socketserver.ThreadingTCPServer((sys.argv[1], port), handler)
    if port == 8443:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain("server.pem")
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever, daemon=True).start()
)python";

class HttpOnOtherPorts : public HttpTest {
protected:
    void allowOnlyGets(const std::string& allowed)
    {
        project.write("talk.py", R"python(
import socket, sys, time
port, *pieces = sys.argv[1:]
with socket.create_connection(("api.example.test", int(port))) as line:
    try:
        for piece in pieces:
            if piece == "pause":
                time.sleep(0.4)
            elif piece == "read":
                print(line.recv(999).split(b"\n")[0].decode().strip())
            else:
                line.sendall(piece.encode().decode("unicode_escape").encode("latin-1"))
    except ConnectionError:
        print("reset")
)python");
        serve(serversOnOtherPorts);
        trust("default = 'deny'\nallow = [" + allowed + "]\n" + rule("allow", "methods = ['GET']"));
    }
};

TEST_F(HttpOnOtherPorts, ARuleWithNoPortBindsThoseThatAreAllowedAndOpensNone)
{
    allowOnlyGets("'api.example.test:8443', 'api.example.test:8080', '203.0.113.10:8080'");
    EXPECT_EQ(output("for at in https://api.example.test:8443 http://api.example.test:8080; do "
                     "code $at/a; code -X DELETE $at/b; done; code http://api.example.test:2525/c; "
                     "code -X DELETE -H 'Host: api.example.test' http://203.0.113.10:8080/d; true"),
              "200 403 200 403 000 000 ");
    EXPECT_THAT(arrived(), ElementsAre("GET /a", "GET /a"));
}

TEST_F(HttpOnOtherPorts, ARequestThatIsLateSplitOrOddIsBoundToo)
{
    allowOnlyGets("'api.example.test:*'");
    EXPECT_THAT(
        output(
            R"(rest=' HTTP/1.1\r\nHost: api.example.test:8080\r\n\r\n'; talk() { python3 talk.py 8080 "$@" read; }
                          talk pause "GET /late$rest"; talk pause "DELETE /late$rest"; talk DEL pause "ETE /split$rest"
                          talk "\r\nDELETE /blank$rest"; talk "DELETE\t/tab$rest")"),
        testing::MatchesRegex("HTTP/1.1 200 OK\n(HTTP/1.1 40[03] [A-Za-z ]*\n){4}"));
    EXPECT_THAT(arrived(), ElementsAre("GET /late"));
}

TEST_F(HttpOnOtherPorts, OtherProtocolsPassWhoeverSpeaksFirst)
{
    allowOnlyGets("'api.example.test:2525'");
    EXPECT_EQ(
        output(R"(python3 talk.py 2525 read 'EHLO there\n' read; python3 talk.py 2525 'SSH-2.0-x\r\n' read
                        python3 talk.py 2525 read 'DELETE / HTTP/1.1\n' read)"),
        "ready\nEHLO there\nready\nready\nreset\n");
}

TEST(Protocol, IsWebIfAnyServerMightTakeItSo)
{
    for (const std::string& bytes :
         {"\x16\x03\x01"s, "\x15\x03\x03"s, "\x80\x2e\x01\x03"s, "PRI * HTTP/2.0"s, "delete /"s,
          "\n \xa0PURGE\x1f/x"s, "DELETE http://a/"s, "SSH-2.0 x HTTP/1.1\r\n"s})
        EXPECT_EQ(gate::protocolOf(bytes), gate::Protocol::Web) << bytes;
    for (const std::string& bytes :
         {"SSH-2.0-OpenSSH_9.2 Debian\r\n"s, "\0\0\0\x08\x04\xd2\x16\x2f"s, "*1\r\n"s,
          "0032git-upload-pack /a.git\0host"s, "AMQP\0"s, "get key\r\n"s})
        EXPECT_EQ(gate::protocolOf(bytes), gate::Protocol::Other) << bytes;
    for (const std::string& bytes : {"\x16"s, "\r\n"s, "DELETE"s, "OPTIONS * "s})
        EXPECT_EQ(gate::protocolOf(bytes), gate::Protocol::Unknown) << bytes;
}

} // namespace
} // namespace paddock::test
