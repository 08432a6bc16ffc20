// Real clients, from tests/tools/install.sh and the "tools" group of packages.

#include "tests/network/rules/network_test.h"

namespace paddock::test {

class RealClients : public NetworkTest {
protected:
    RealClients() { environment["PATH"] = PADDOCK_TOOLS_PREFIX "/bin:" + environment["PATH"]; }
};

TEST_F(RealClients, NodeJavaAndRawSocketsReachAnAllowedHostWithAnEmptyEnvironment)
{
    const MockServer site(publicAddress, 80, "public");
    project.write("Fetch.java", R"(class Fetch { public static void main(String[] hosts) {
        for (String host : hosts)
            try { System.out.write(new java.net.URL("http://" + host).openStream().readAllBytes()); }
            catch (Exception error) { System.out.print(" denied"); }
        System.out.println();
    } })");
    project.write("fetch.mjs", R"(let said = ''
        for (const host of process.argv.slice(2))
            said += await fetch('http://' + host).then(reply => reply.text(), () => ' denied')
        console.log(said))");
    const Outcome outcome = inside(R"sh(hosts='docs.example.test api.example.test'
        env -i "$(command -v node)" fetch.mjs $hosts
        env -i "$(command -v java)" -XX:TieredStopAtLevel=1 Fetch.java $hosts
        env -i /bin/bash -c 'exec 3<>/dev/tcp/docs.example.test/80; printf "GET / HTTP/1.0\r\n\r\n" >&3; tail -1 <&3')sh",
                                   {"--rm", "--no-ask", "--allow", "docs.example.test"});
    EXPECT_EQ(outcome.out, "public denied\npublic denied\npublic") << outcome;
    EXPECT_EQ(site.connections(), 3);
}

TEST_F(RealClients, GitClonesOverSshDirectlyAndThroughAProxy)
{
    home.write("sshd_config", "ListenAddress " + std::string(publicAddress) + ":2222\nHostKey " +
                                  home.path("host") + "\nAuthorizedKeysFile " + project.path("login.pub") +
                                  "\nStrictModes no\nPidFile none\n");
    project.write("file", "content\n");
    commitAll();
    ASSERT_EQ(
        outside("ssh-keygen -qt ed25519 -N '' -f ~/host && ssh-keygen -qt ed25519 -N '' -f login").status, 0);
    Running sshd({"/bin/bash", "-c", "exec $(command -v sshd) -D -e -f ~/sshd_config 2>&1"}, environment,
                 "/");
    sshd.await("listening");
    const Running proxy = python(companyProxy, {home.write("proxy.log", "")});
    trustProject(
        "default = 'deny'\nallow = ['docs.example.test:2222', 'git.outside.test:2222', 'api.example.test']\n"
        "[files]\nreveal = ['login']");

    const auto clone = [&](const std::string& host) {
        return inside(
            "GIT_SSH_COMMAND=\"ssh -i $PWD/login -o StrictHostKeyChecking=no\" git clone -q ssh://" + host +
            ":2222" + project.path() + " /tmp/clone && cat /tmp/clone/file");
    };
    const Outcome direct = clone("docs.example.test");
    EXPECT_EQ(direct.out, "content\n") << direct;
    EXPECT_THAT(clone("api.example.test").err, HasSubstr("denied api.example.test:2222"));
    environment["all_proxy"] = proxyWithPassword;
    EXPECT_EQ(clone("git.outside.test").out, "content\n");
    EXPECT_EQ(home.read("proxy.log"), "CONNECT git.outside.test:2222\n");
}

TEST_F(RealClients, AWebSocketReachesADevServerThroughAForward)
{
    project.write("server.js", R"(require('http').createServer().on('upgrade', (request, socket) => {
        const accept = require('crypto').createHash('sha1')
            .update(request.headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11').digest('base64')
        socket.write('HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ' + accept + '\r\n\r\n')
        socket.once('data', () => socket.write('\x81\x06reload', 'latin1')).on('error', () => {})
    }).listen(5173, '::1', () => console.log('ready')))");
    project.write("browser.js", R"(const socket = new WebSocket('ws://localhost:8080/')
        socket.onopen = () => socket.send('hello')
        socket.onmessage = event => { console.log(event.data); process.exit() })");
    startBox();
    Running server = start({"exec", "box", "--", "node", "server.js"});
    server.await("ready");
    succeed({"forward", "box", "5173:8080"});
    EXPECT_EQ(outside("node browser.js").out, "reload\n");
}

TEST_F(RealClients, ThePresetHasTheRegistryThatNpmItselfUsesOutsideTheProject)
{
    project.write("package.json", "{}");
    project.write(".npmrc", "registry=https://project.corp.test/");
    environment["NPM_CONFIG_GLOBALCONFIG"] = home.write("npmrc", "registry=https://global.corp.test/");
    EXPECT_EQ(outside("npm config get registry").out, "https://project.corp.test/\n");
    const std::string listing = succeed({"presets"});
    EXPECT_THAT(listing, HasSubstr("global.corp.test  (from npm config get registry)"));
    EXPECT_THAT(listing, Not(HasSubstr("project.corp.test")));
}

} // namespace paddock::test
