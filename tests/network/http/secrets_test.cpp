#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "tests/network/http/http_test.h"

namespace paddock::test {
namespace {

using HttpSecrets = HttpTest;

TEST_F(HttpSecrets, AreReplacedInHeadersBasicAndTheQueryForTheirHostAlone)
{
    trust("allow = ['docs.example.test']\n" + std::string(secretTable));
    const auto placeholder =
        output(R"(curl -sf -H "Authorization: Bearer $KEY" -H "X-Note: a $KEY b" "$API/a?key=$KEY" >&2
        curl -sf -u "ada:$KEY" -d "$KEY" $API/b >&2; curl -sf -H "X-Api-Key: $KEY" https://docs.example.test/c >&2
        echo -n $KEY)");
    ASSERT_NE(placeholder, realKey);
    const auto seen = server->requests();
    ASSERT_EQ(seen.size(), 3U);
    const std::string key = realKey;
    EXPECT_EQ(seen[0]["headers"]["authorization"], "Bearer " + key);
    EXPECT_EQ(seen[0]["headers"]["x-note"], "a " + key + " b");
    EXPECT_EQ(seen[0]["path"], "/a?key=" + key);
    EXPECT_EQ(seen[1]["headers"]["authorization"], "Basic " + text::toBase64("ada:" + key));
    EXPECT_EQ(seen[1]["body"], placeholder);
    EXPECT_EQ(seen[2]["headers"]["x-api-key"], placeholder);
    ASSERT_EQ(events("box", "http").size(), 2U);
    EXPECT_EQ(events("box", "http")[0]["secrets"], Json({"KEY"}));
    EXPECT_EQ(outside("grep -rlsF $REAL $PADDOCK_HOME").out, "");
    EXPECT_THAT(outside("grep -rlsF api.example.test $PADDOCK_HOME").out, HasSubstr("paddock.db"));
}

TEST_F(HttpSecrets, AreRefusedWhenHostSniOrKeyIsSomeoneElses)
{
    trust(secretTable);
    EXPECT_EQ(output(R"(A="Authorization: Bearer $KEY"
        code -H "$A" $API/first --next -s -o /dev/null -w '%{http_code} ' -H "$A" -H 'Host: other.example.test' $API/host
        code -k -H "$A" -H 'Host: api.example.test' --connect-to ::api.example.test: https://other.example.test/sni
        code -H 'Authorization: Bearer sk-someone-else' $API/a; code -H "$A" -H 'X-Api-Key: theirs' $API/b
        code -u eve:theirs $API/c; code "$API/d?api_key=theirs"; code -H "$A" http://api.example.test/plain
        code $API/public)"),
              "200 403 000 403 403 403 403 403 200 ");
    EXPECT_THAT(arrived(), ElementsAre("GET /first", "GET /public"));
    EXPECT_THAT(events("box", "http").at(2)["rule"].get<std::string>(), HasSubstr("SNI differs"));
}

TEST_F(HttpSecrets, GoOnlyToAServerThatProvesItsName)
{
    server.emplace("", Words{"other.example.test"});
    trust(secretTable);
    EXPECT_THAT(output("curl -sk -H \"X-Api-Key: $KEY\" $API/a"), HasSubstr("hostname mismatch"));
    EXPECT_THAT(arrived(), ElementsAre());

    // Now the name is right, but the policy trusts another authority.
    const auto oldRoot = home.write("old.pem", must(sys::readFile(server->caFile())));
    server.emplace();
    project.write("paddock.toml", "network.ca_file = '" + oldRoot + "'\n" + secretTable);
    succeed({"trust"});
    EXPECT_THAT(inside("curl -sk -H \"X-Api-Key: $KEY\" https://api.example.test/a").out,
                HasSubstr("certificate was not accepted"));
    EXPECT_THAT(arrived(), ElementsAre());
}

TEST_F(HttpSecrets, AreMaskedWhenAReplyEchoesThem)
{
    serve(R"(
import gzip
def handle(r):
    key = r.headers.get("X-Api-Key", "")
    if r.path == "/split":
        return r.stream(list("<" + key + ">"), headers={"X-Echo": key})
    if r.path == "/always" or "gzip" in r.headers.get("Accept-Encoding", ""):
        return r.reply(gzip.compress(key.encode()), headers={"Content-Encoding": "gzip"})
)");
    trust(secretTable);
    const auto out =
        output(R"(A="X-Api-Key: $KEY"; curl -si -H "$A" $API/split; curl -s --compressed -H "$A" $API/echo
        curl -s -u "ada:$KEY" $API/echo | grep -o 'Basic [^"]*' | cut -c7- | base64 -d; code -H "$A" $API/always)");
    EXPECT_THAT(out, Not(HasSubstr(std::string(realKey).substr(8, 20))));
    EXPECT_THAT(out, testing::ContainsRegex("X-Echo: .{51}\r\n.*<.{51}>.*x-api-key.*ada:.{51}502 $"));
}

TEST_F(HttpSecrets, EventsArriveOneByOne)
{
    serve(R"(
import threading
seen = threading.Semaphore(0)
def events():
    for n in range(3):
        yield f"data: {n}\n\n"
        seen.acquire()
def handle(r):
    return r.stream(events()) if r.path == "/events" else seen.release()
)");
    trust(secretTable);
    EXPECT_EQ(output(R"(curl -sN -H "X-Api-Key: $KEY" $API/events | while read -r line; do
        [ -z "$line" ] || { echo "$line"; curl -s $API/seen >&2; }; done)"),
              "data: 0\ndata: 1\ndata: 2\n");
}

TEST_F(HttpSecrets, AWebSocketCarriesTheKeyAndMasksItAcrossFragments)
{
    serve(R"(
def handle(r):
    key = r.headers["X-Api-Key"].encode()
    r.begin(101, {"Connection": "Upgrade", "Upgrade": "websocket"})
    r.wfile.write(b"\x81\x04asks")
    said = r.rfile.read(10)[6:]
    r.wfile.write(b"\x01\x0e" + said + key[:10] + bytes([0x80, len(key) - 10]) + key[10:])
    r.close_connection = True
    return True
)");
    trust(secretTable);
    project.write("socket_client.py", R"(
import os, socket, ssl
s = ssl.create_default_context().wrap_socket(socket.create_connection(("api.example.test", 443)), server_hostname="api.example.test")
s.sendall(b"GET /ws HTTP/1.1\r\nHost: api.example.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
          b"Sec-WebSocket-Extensions: permessage-deflate\r\nX-Api-Key: " + os.environb[b"KEY"] + b"\r\n\r\n")
f = s.makefile("rb")
print(f.readline().split()[1].decode())
while f.readline() != b"\r\n": pass
def message():
    first, size = f.read(2)
    return f.read(size) + (b"" if first & 0x80 else message())
print(message().decode())
s.sendall(b"\x81\x84\0\0\0\0ping")
print(message().decode())
)");
    const auto out = output("python3 socket_client.py");
    EXPECT_THAT(out, testing::MatchesRegex("101\nasks\nping.{51}\n"));
    EXPECT_THAT(out, Not(HasSubstr(realKey)));
    EXPECT_EQ(server->requests().at(0)["headers"]["x-api-key"], realKey);
    EXPECT_FALSE(server->requests().at(0)["headers"].contains("sec-websocket-extensions"));
}

TEST_F(HttpSecrets, TheChainIsStrictlyValidAndOtherHostsAreUntouched)
{
    serve("PROTOCOLS = ['h2']");
    trust("allow = ['docs.example.test']\n" + std::string(secretTable));
    project.write("strict.py", R"(
import socket, ssl
context = ssl.create_default_context()
context.verify_flags |= ssl.VERIFY_X509_STRICT
context.set_alpn_protocols(["h2", "http/1.1"])
for host in ["api.example.test", "docs.example.test"]:
    s = context.wrap_socket(socket.create_connection((host, 443)), server_hostname=host)
    print(s.getpeercert()["issuer"][0][0][1].split()[0], s.selected_alpn_protocol())
)");
    EXPECT_EQ(
        output("python3 strict.py; openssl s_client -connect api.example.test:443 </dev/null 2>/dev/null |"
               "openssl verify -x509_strict -purpose sslserver; grep -rl 'PRIVATE KEY' /run/paddock; true"),
        "Paddock http/1.1\nTest h2\nstdin: OK\n");
}

TEST_F(HttpSecrets, GitClonesAndPushesWithBasicAuth)
{
    const TempFolder remote;
    ASSERT_EQ(outside("git init -q --bare " + remote.path("app.git")).status, 0);
    serve("ROOT, KEY = '" + remote.path() + "', '" + realKey + R"('
import base64, subprocess
def handle(r):
    if r.headers.get("Authorization") != "Basic " + base64.b64encode(f"git:{KEY}".encode()).decode():
        return r.reply("", 401, {"WWW-Authenticate": "Basic"})
    path, _, query = r.path.partition("?")
    env = dict(GIT_PROJECT_ROOT=ROOT, GIT_HTTP_EXPORT_ALL="1", REMOTE_USER="git", PATH_INFO=path, QUERY_STRING=query,
               REQUEST_METHOD=r.command, CONTENT_TYPE=r.headers.get("Content-Type", ""))
    head, _, body = subprocess.run(["/usr/bin/git", "http-backend"], env=env, input=r.body, capture_output=True).stdout.partition(b"\r\n\r\n")
    return r.reply(body, headers=dict(line.split(": ") for line in head.decode().split("\r\n")))
)");
    trust(secretTable);
    output(R"(set -e; cd /tmp; U=https://git:$KEY@api.example.test/app.git; git clone -q $U one; cd one
        head -c 300000 /dev/urandom >data; git add data; git commit -qm data; git -c http.postBuffer=70000 push -q origin HEAD:main
        git clone -q -b main $U ../two; cmp data ../two/data)");
}

TEST_F(HttpSecrets, LargeBodiesPassWholeBothWays)
{
    serve("def handle(r):\n  return r.path == '/big' and r.stream(b'sk-r' * 250000 for _ in range(30))");
    trust(secretTable);
    const auto out =
        output(R"(head -c 30000000 /dev/urandom >/tmp/f; sha256sum </tmp/f | cut -c-64 | tr -d '\n'
        curl -sf -T /tmp/f --expect100-timeout 600 $API/length >&2; curl -sf -T - $API/chunked </tmp/f >&2
        curl -sf $API/big | cmp - <(yes sk-r | tr -d '\n' | head -c 30000000))");
    EXPECT_EQ(server->requests().at(0)["sha256"], out);
    EXPECT_EQ(server->requests().at(1)["sha256"], out);
}

TEST_F(HttpSecrets, ACutReplyIsAnErrorAndAClosedServerIsDialledAgain)
{
    serve(R"(
def handle(r):
    r.close_connection = True
    if r.path == "/cut":
        r.begin(200, {"Content-Length": 100})
        return r.wfile.write(b"half")
    return r.reply("bye", headers={"Connection": "close"})
)");
    trust(secretTable);
    EXPECT_EQ(
        output("curl -s $API/cut; echo \" $?\"; curl -s -w %{num_connects} $API/a $API/b; curl -s0 $API/old"),
        "half 18\nbye1bye0bye");
}

TEST_F(HttpSecrets, StalledAndFloodingConnectionsHoldUpNoOther)
{
    serve("def handle(r):\n  return r.path == '/endless' and r.stream(iter(lambda: b'x' * 65536, None))");
    trust(rule("deny", "path = '/no'") + rule("allow"));
    project.write("stall.py", R"(
import socket, threading
def dial(data):
    s = socket.create_connection(("api.example.test", 80))
    s.sendall(data)
    return s
held = [dial(data) for data in [b"\x16\x03", b"GET / HT"] * 100 + [b"GET /endless HTTP/1.1\r\nHost: api.example.test\r\n\r\n"]]
flood = dial(b"")
threading.Thread(target=flood.sendall, args=[b"GET /no HTTP/1.1\r\nHost: api.example.test\r\n\r\n" * 100000], daemon=True).start()
print("stalled", flush=True)
input()
)");
    auto hog = begin("python3 stall.py");
    hog.await("stalled");
    EXPECT_EQ(inside("curl -s $API/other").out, "hello");
    EXPECT_EQ(succeed({"exec", "box", "--", "curl", "-s", "https://api.example.test/same"}), "hello");
    EXPECT_EQ(hog.finish("\n").status, 0);
}

TEST_F(HttpSecrets, AHostThatIsNotOpenedStillCannotFrontForAnother)
{
    trust("allow = ['docs.example.test']\n");
    EXPECT_EQ(output("for s in https http; do code $s://docs.example.test/same;"
                     "code --connect-to ::docs.example.test: $s://other.example.test/fronted; done; true"),
              "200 000 200 000 ");
    EXPECT_THAT(arrived(), ElementsAre("GET /same", "GET /same"));
    EXPECT_THAT(Json(events("box", "connect")).dump(),
                HasSubstr("SNI differs from the destination: other.example.test"));
}

} // namespace
} // namespace paddock::test
