#include "tests/network/rules/network_test.h"

namespace paddock::test {

class Ports : public NetworkTest {
protected:
    Json ports() const { return json({"ports", "box", "--json"}); }
    bool hostReaches(const std::string& port) const
    {
        return outside("echo > /dev/tcp/127.0.0.1/" + port).status == 0;
    }
};

TEST_F(Ports, ListenersAreNoticedAndForwardedOnEveryLocalAddress)
{
    startBox();
    EXPECT_EQ(ports()["listening"], Json::array());
    std::vector<Running> servers;
    for (const auto& [address, port] :
         {std::pair{"127.0.0.1", "3001"}, {"::1", "3002"}, {"0.0.0.0", "3003"}, {"::", "3004"}})
        servers.push_back(pythonInBox(echoServer, {address, port}));
    // Nobody has to ask.
    ASSERT_TRUE(eventually([&] { return events("box", "listen").size() == 4; }));

    for (const Json all = ports(); const Json& listener : all["listening"]) {
        const std::string port = listener["port"].dump();
        EXPECT_EQ(listener["process"], "python3");
        EXPECT_FALSE(hostReaches(port));
        EXPECT_EQ(succeed({"forward", "box", port}), "http://localhost:" + port + "/\n");
        python(echoClient, {"127.0.0.1", port});
        python(echoClient, {"::1", port});
        EXPECT_NE(outside(std::string("echo > /dev/tcp/") + lanAddress + '/' + port).status, 0);
    }
    EXPECT_EQ(ports()["forwards"].size(), 4U);
    succeed({"stop", "box"});
    EXPECT_FALSE(hostReaches("3001"));
}

TEST_F(Ports, AForwardAvoidsATakenPortOutlivesItsServerAndClosesItsConnections)
{
    const MockServer taken("127.0.0.1", 3000, "host");
    startBox();
    EXPECT_THAT(paddock({"forward", "box", "3000:3000"}).err, HasSubstr("in use"));
    EXPECT_THAT(paddock({"forward", "box", "70000"}).err, HasSubstr("is not a port"));
    const std::string port = json({"forward", "box", "3000", "--json"})["host_port"].dump();
    EXPECT_NE(port, "3000");
    EXPECT_NE(outside("curl -s localhost:" + port).status, 0);

    const Running server = pythonInBox(echoServer, {"127.0.0.1", "3000"});
    Running client = python(echoClient, {"localhost", port});
    succeed({"forward", "box", "3000", "--close"});
    client.await("closed");
    EXPECT_FALSE(hostReaches(port));
    EXPECT_EQ(paddock({"forward", "box", "3000", "--close"}).status, 1);
    EXPECT_EQ(taken.connections(), 0);
}

TEST_F(Ports, AHostPortIsThereFromTheStartAndTheNextStaysClosed)
{
    const MockServer database("127.0.0.1", 5432, "rows");
    const MockServer next("127.0.0.1", 5433, "next");
    const Running six = python(echoServer, {"::1", "6379"});
    environment["http_proxy"] = "http://localhost:3128";
    EXPECT_THAT(trustProject("host_ports = [5432, 6379]"), HasSubstr("is real, and is not reviewed"));
    EXPECT_EQ(inside("curl -sg 127.0.0.1:5432 [::1]:5432; curl -s localhost:5433 || echo ' closed'").out,
              "rowsrows closed\n");
    EXPECT_EQ(next.connections(), 0);

    startBox();
    Running client = pythonInBox(echoClient, {"127.0.0.1", "6379"});
    const Json connect = events("box", "connect").at(0);
    EXPECT_EQ(connect["process"], "python3");
    EXPECT_EQ(connect["rule"], "host_ports 6379 (paddock.toml line 2)");
    EXPECT_EQ(ports()["listening"], Json::array());
    EXPECT_THAT(paddock({"forward", "box", "6379:7000"}).err, HasSubstr("already leads to this computer"));

    trustProject("host_ports = [5433]");
    client.await("closed");
    EXPECT_TRUE(eventually([&] { return fetched("localhost:5433") == "next"; }));
    EXPECT_EQ(fetched("localhost:5432"), "failed");
}

TEST_F(Ports, AnAgentAsksForAHostPortAndRevokingClosesIt)
{
    const Running database = python(echoServer, {"127.0.0.1", "5432"});
    startBox();
    Running asking = start({"exec", "box", "--", "paddock-ask", "port", "5432", "--reason", "migrations"});
    const Json request = awaitRequest();
    EXPECT_EQ(request["kind"], "port");
    EXPECT_EQ(request["target"], "5432");
    EXPECT_THAT(request.dump(), HasSubstr("is real, and is not reviewed"));
    EXPECT_NE(inBox("echo > /dev/tcp/127.0.0.1/5432").status, 0);
    succeed({"approve", request["id"]});
    EXPECT_EQ(asking.finish().status, 0);

    Running client = pythonInBox(echoClient, {"localhost", "5432"});
    succeed({"revoke", request["id"]});
    client.await("closed");
    EXPECT_NE(inBox("echo > /dev/tcp/127.0.0.1/5432").status, 0);

    succeed({"host-port", "box", "5432", "--for", "project"});
    succeed({"stop", "box"});
    EXPECT_EQ(inside("echo > /dev/tcp/127.0.0.1/5432").status, 0);
}

TEST_F(Ports, NeitherTheApisPortNorOneInUseInsideCanBeGranted)
{
    succeed({"daemon", "start"});
    const Json address = must(text::decodeJson(paddockHome.read("state/run/websocket.json")));
    const std::string url = address["url"];
    const std::string api = std::to_string(std::stoi(url.substr(url.rfind(':') + 1)));
    trustProject("host_ports = [" + api + "]");
    startBox();
    EXPECT_THAT(listed("box")["notices"].dump(), HasSubstr("can never be granted"));
    EXPECT_THAT(paddock({"host-port", "box", api}).err, HasSubstr("can never be granted"));
    EXPECT_THAT(inBox("paddock-ask port " + api + " --reason x").err, HasSubstr("can never be granted"));
    EXPECT_NE(inBox("echo > /dev/tcp/127.0.0.1/" + api).status, 0);
    EXPECT_TRUE(hostReaches(api));

    const Running server = pythonInBox(echoServer, {"0.0.0.0", "8000"});
    EXPECT_THAT(paddock({"host-port", "box", "8000"}).err, HasSubstr("in use inside"));
    EXPECT_EQ(json({"grants", "--json"}), Json::array());
}

/// Argument: the callback's port, or 0. Logs in as command-line tools do.
constexpr const char* loginClient = R"(
import http.server as h, sys, urllib.parse, webbrowser
class Callback(h.BaseHTTPRequestHandler):
    def do_GET(self):
        print('got', self.path)
        self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\nlogged in')
server = h.HTTPServer(('127.0.0.1', int(sys.argv[1])), Callback)
back = urllib.parse.quote(f'http://localhost:{server.server_port}/done', safe='')
assert webbrowser.open(f'https://login.example.test/auth?client=1&redirect_uri={back}&state=a')
print('ready')
server.handle_request()
)";

class Logins : public Ports {
protected:
    /// A browser whose user agrees at once, and which is then sent to the callback.
    Logins()
    {
        environment["BROWSER"] = home.write("browser", R"(#!/usr/bin/python3
import os, sys, urllib.parse as p, urllib.request as r
back = p.parse_qs(p.urlsplit(sys.argv[1]).query).get('redirect_uri')
page = r.urlopen(back[0] + '?code=42' if back else sys.argv[1]).read()
open(os.path.expanduser('~/seen'), 'wb').write(page)
)",
                                            0755);
    }
    bool browserSaw(const std::string& page) const
    {
        return eventually([&] { return home.has("seen") && home.read("seen") == page; });
    }
};

TEST_F(Logins, CompleteOnAFixedOrRandomPortAndTheForwardCloses)
{
    startBox();
    for (const char* port : {"1455", "0"}) {
        home.write("seen", "");
        Running login = pythonInBox(loginClient, {port});
        const Json request = awaitRequest();
        EXPECT_EQ(request["kind"], "browser");
        EXPECT_THAT(request.value("target", ""),
                    HasSubstr("https://login.example.test/auth?client=1&redirect_uri="));
        EXPECT_EQ(ports()["forwards"], Json::array());
        succeed({"approve", request["id"]});
        EXPECT_THAT(login.finish().out, HasSubstr("got /done?code=42"));
        EXPECT_TRUE(browserSaw("logged in"));
        EXPECT_TRUE(eventually([&] { return ports()["forwards"].empty(); }));
    }
    EXPECT_FALSE(hostReaches("1455"));
    EXPECT_EQ(json({"grants", "--json"}), Json::array());
}

TEST_F(Logins, OpenNothingWhenDeniedOrWhenTheCallbackWouldReachAnotherProgram)
{
    const MockServer other("127.0.0.1", 1455, "other");
    startBox();
    const Running first = pythonInBox(loginClient, {"0"});
    succeed({"deny", awaitRequest()["id"]});
    const Running second = pythonInBox(loginClient, {"1455"});
    EXPECT_THAT(paddock({"approve", awaitRequest()["id"]}).err,
                HasSubstr("port 1455 of this computer is in use"));

    EXPECT_EQ(inBox("xdg-open file:///tmp/page.html").status, 3);
    for (const char* url :
         {"file:///tmp/page.html", "https://a.test@b.test/", "http://a.test\\b", "--help-me"})
        EXPECT_NE(paddock({"exec", "box", "--", "paddock-ask", "browser", url}).status, 0) << url;
    EXPECT_EQ(json({"pending", "--json"}), Json::array());
    EXPECT_EQ(events("box", "forward").size(), 0U);
    EXPECT_EQ(other.connections(), 0);
    EXPECT_FALSE(home.has("seen"));
}

TEST_F(Logins, ADevServersOwnAddressOpensTheSandboxsPageAndNeverTheHosts)
{
    const MockServer other("127.0.0.1", 5173, "the host's");
    project.write("page", "the sandbox's");
    startBox();
    Running server = start({"exec", "box", "--", "python3", "-u", "-m", "http.server", "5173"});
    server.await("Serving");
    EXPECT_EQ(inBox("xdg-open http://0.0.0.0:5173/page").status, 0);
    succeed({"approve", awaitRequest()["id"]});
    EXPECT_TRUE(browserSaw("the sandbox's"));
    EXPECT_EQ(other.connections(), 0);
}

} // namespace paddock::test
