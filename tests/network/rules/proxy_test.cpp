#include "tests/network/rules/network_test.h"

namespace paddock::test {

/// Serves the folder `site` on ports 80 and 443, and answers a POST with the size of its body.
constexpr const char* companySite = R"(
import functools, http.server as h, os, ssl, threading
os.chdir(os.environ['HOME'])
class Handler(h.SimpleHTTPRequestHandler):
    def do_POST(self):
        size = len(self.rfile.read(int(self.headers['Content-Length'])))
        self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n%d' % size)
    def log_message(*_): pass
plain, secure = (h.ThreadingHTTPServer(('203.0.113.10', port), functools.partial(Handler, directory='site'))
                 for port in (80, 443))
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain('site.pem', 'site.key')
secure.socket = context.wrap_socket(secure.socket, server_side=True)
threading.Thread(target=plain.serve_forever).start()
print('ready')
secure.serve_forever()
)";

class CompanyNetwork : public NetworkTest {
protected:
    Running startSite() const
    {
        home.write("site/page", "page");
        const Outcome made = outside(
            R"(set -e; cd ~; new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
            $new -subj /CN=Corp -keyout root.key -out root.pem -addext keyUsage=keyCertSign
            $new -subj /CN=site -keyout site.key -out site.pem -CA root.pem -CAkey root.key \
                -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:www.outside.test,DNS:docs.example.test
            cat root.key >> root.pem)");
        EXPECT_EQ(made.status, 0) << made;
        return python(companySite);
    }
    std::string proxyLog() const { return home.read("proxy.log"); }

    Running proxy = python(companyProxy, {home.write("proxy.log", "")});
    Running site = startSite();
};

TEST_F(CompanyNetwork, CurlGitAndPythonGoThroughTheProxyAndTrustThePrivateAuthority)
{
    commitAll();
    ASSERT_EQ(
        outside("git clone -q --bare . ~/site/repo.git && git -C ~/site/repo.git update-server-info").status,
        0);
    environment["HTTPS_PROXY"] = proxyWithPassword;
    environment["NO_PROXY"] = "localhost, .example.test";
    const Words options{"--rm", "--no-ask", "--allow", "www.outside.test"};
    EXPECT_EQ(inside("curl -s https://www.outside.test/page", options).status, 60);

    trustProject("ca_file = '~/root.pem'\nallow = ['www.outside.test', 'docs.example.test']");
    startBox({"--no-ask"});
    EXPECT_EQ(fetched("https://www.outside.test/page"), "page");
    EXPECT_EQ(inBox("git clone -q https://www.outside.test/repo.git /tmp/repo").status, 0);
    EXPECT_EQ(fetched("https://docs.example.test/page"), "page");
    EXPECT_THAT(proxyLog(),
                testing::AllOf(HasSubstr("CONNECT www.outside.test:443"), Not(HasSubstr("example.test"))));
}

TEST_F(CompanyNetwork, ThePasswordIsNeitherInsideNorStored)
{
    environment["https_proxy"] = proxyWithPassword;
    trustProject("ca_file = '~/root.pem'\n[env]\npass = ['*_proxy']");
    startBox({"--no-ask", "--allow", "www.outside.test"});
    EXPECT_EQ(inBox("echo $https_proxy").out, "http://localhost:3128\n");
    EXPECT_EQ(inBox("unset https_proxy; python3 -c \"import urllib.request as r; "
                    "print(r.urlopen('https://www.outside.test/page').read())\"")
                  .out,
              "b'page'\n");
    EXPECT_EQ(
        inBox("grep -rlsa -e 's3c[r]et' -e 'PRIVATE [K]EY' /proc/[0-9]*/environ /run/paddock/*.* ~").out, "");
    succeed({"daemon", "stop"});
    EXPECT_EQ(outside("grep -rlsa -e s3cret -e YWRhOnMz $PADDOCK_HOME").out, "");
    EXPECT_NE(outside("grep -rlsa www.outside.test $PADDOCK_HOME").out, "");
}

TEST_F(CompanyNetwork, PlainHttpWorksWhereTheProxyRefusesATunnel)
{
    environment["http_proxy"] = proxyWithPassword;
    startBox({"--no-ask", "--allow", "*.outside.test"});
    EXPECT_EQ(fetched("www.outside.test/page www.outside.test/page"), "pagepage");
    EXPECT_EQ(inBox("head -c 900000 /dev/zero | curl -s --data-binary @- www.outside.test").out, "900000");
    EXPECT_THAT(proxyLog(), HasSubstr("GET http://www.outside.test/page"));

    EXPECT_THAT(fetched("--request-target http://other.example.test/ www.outside.test"),
                HasSubstr("could not pass"));
    EXPECT_THAT(fetched("-X TRACE www.outside.test"), HasSubstr("could not pass"));
    EXPECT_THAT(proxyLog(), testing::AllOf(Not(HasSubstr("other.example")), Not(HasSubstr("TRACE"))));
    EXPECT_EQ(fetched("broken.outside.test"),
              "Paddock could not pass this request to the proxy: the proxy answered 503.\n");
}

TEST_F(CompanyNetwork, RulesStillDecideAndFailuresNameTheirCause)
{
    environment["https_proxy"] = "socks5://ada:s3cret@localhost:1080";
    startBox({"--no-ask", "--allow", "*.outside.test:*", "--allow", "intranet.example.test"});
    const std::string page = "-k https://www.outside.test/page";
    EXPECT_EQ(fetched(page), "failed");
    EXPECT_THAT(lastError(),
                testing::AllOf(HasSubstr("https_proxy: only a proxy"), Not(HasSubstr("s3cret"))));

    const auto failsWith = [&](const std::string& url, const std::string& words) {
        return eventually([&] { return fetched(url) == "failed" && lastError().contains(words); });
    };
    setGlobal("proxy = 'http://ada:wrong@localhost:3128'");
    EXPECT_TRUE(failsWith(page, "did not take the user and password"));
    setGlobal("proxy = 'localhost:3129'");
    EXPECT_TRUE(failsWith(page, "Connection refused"));
    setGlobal("proxy = '" + std::string(proxyWithPassword) + "'");
    EXPECT_TRUE(failsWith("www.outside.test:22", "answered 403"));
    EXPECT_EQ(fetched(page), "page");

    EXPECT_EQ(fetched("-k https://intranet.example.test"), "failed");
    EXPECT_EQ(fetched("-k https://docs.example.test"), "failed");
    EXPECT_THAT(proxyLog(), Not(HasSubstr("example.test")));
    EXPECT_THAT(succeed({"policy", "explain"}), HasSubstr("localhost:3128 (with a password)"));
    EXPECT_THAT(succeed({"events", "box"}), Not(HasSubstr("s3cret")));
}

TEST_F(CompanyNetwork, ARepositoryCannotChooseTheProxyAndAWrongCaFileStopsTheStart)
{
    project.write("paddock.toml", "network.proxy = 'http://localhost:3128'");
    EXPECT_THAT(paddock({"trust"}).err, HasSubstr("paddock.toml:1: network.proxy: a repository cannot"));
    trustProject("ca_file = '~/site.key'");
    EXPECT_THAT(inside("true").err, HasSubstr("holds no PEM certificate"));
    trustProject("ca_file = '~/missing.pem'");
    EXPECT_THAT(inside("true").err, HasSubstr("paddock.toml:2: network.ca_file"));
}

} // namespace paddock::test
