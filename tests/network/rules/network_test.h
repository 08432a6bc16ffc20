#pragma once

#include "tests/support/cli/cli_test.h"
#include "tests/support/cli/mock_server.h"

#include "core/base/sys/files.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

/// Arguments: ADDRESS PORT. Sends back whatever it gets.
constexpr const char* echoServer = R"(
import socket, sys, threading
host, port = sys.argv[1], int(sys.argv[2])
server = socket.create_server((host, port), family=socket.AF_INET6 if ':' in host else socket.AF_INET)
def echo(client):
    while data := client.recv(65536):
        client.sendall(data)
print('ready')
while True:
    threading.Thread(target=echo, args=(server.accept()[0],), daemon=True).start()
)";

/// Arguments: HOST PORT. Talks to an echo server, and says when the connection ends.
constexpr const char* echoClient = R"(
import socket, sys
client = socket.create_connection((sys.argv[1], int(sys.argv[2])))
client.sendall(b'x')
assert client.recv(1) == b'x'
print('ready')
try:
    client.recv(1)
finally:
    print('closed')
)";

/// A proxy on 127.0.0.1:3128 that wants the password "s3cret/pass", tunnels only to ports 443 and 2222 as
/// company proxies do, and alone knows the names below outside.test. Argument: its log.
constexpr const char* companyProxy = R"(
import base64, socket, sys, threading, urllib.parse
server = socket.create_server(('127.0.0.1', 3128))
def pump(source, sink):
    while data := source.recv(65536):
        sink.sendall(data)
    sink.shutdown(socket.SHUT_WR)
def serve(client):
    head = b''
    while not head.endswith(b'\r\n\r\n'):
        head += client.recv(1) or sys.exit()
    method, target, _ = head.decode().split('\r\n')[0].split()
    with open(sys.argv[1], 'a') as log:
        print(method, target, file=log)
    if b'Proxy-Authorization: Basic ' + base64.b64encode(b'ada:s3cret/pass') + b'\r\n' not in head:
        return client.sendall(b'HTTP/1.1 407 No\r\n\r\n' + head)
    url = urllib.parse.urlsplit('//' + target if method == 'CONNECT' else target)
    if method == 'CONNECT' and url.port not in (443, 2222):
        return client.sendall(b'HTTP/1.1 403 No\r\n\r\n')
    if url.hostname.startswith('broken.'):
        return client.sendall(b'HTTP/1.1 503 No\r\nX-Squid-Error: ERR_DNS_FAIL\r\n\r\n' + head)
    origin = socket.create_connection(('203.0.113.10', url.port or 80))
    if method == 'CONNECT':
        # A server that speaks first may do so in the same packet as the proxy.
        client.sendall(b'HTTP/1.1 200 OK\r\n\r\n' + (origin.recv(999) if url.port == 2222 else b''))
    else:
        lines = [line for line in head.split(b'\r\n') if not line.startswith(b'Proxy-')]
        origin.sendall(b'\r\n'.join(lines).replace(target.encode(), url.path.encode(), 1))
    threading.Thread(target=pump, args=(client, origin), daemon=True).start()
    pump(origin, client)
print('ready')
while True:
    threading.Thread(target=serve, args=(server.accept()[0],), daemon=True).start()
)";

class NetworkTest : public CliTest {
protected:
    static constexpr const char* proxyWithPassword = "http://ada:s3cret%2Fpass@localhost:3128";

    /// Starts a Python program, on the host or in the sandbox "box", and waits until it prints "ready".
    Running python(const std::string& code, const Words& arguments = {}) const
    {
        return whenReady({}, code, arguments);
    }
    Running pythonInBox(const std::string& code, const Words& arguments = {}) const
    {
        return whenReady({program("paddock"), "exec", "box", "--"}, code, arguments);
    }

    void startBox(Words options = {}) const
    {
        options.insert(options.begin(), {"run", "--detach", "--name", "box"});
        succeed(options);
    }
    Outcome inBox(const std::string& script) const
    {
        return paddock({"exec", "box", "--", "bash", "-c", script});
    }
    /// What curl gets in the sandbox "box", or "failed".
    std::string fetched(const std::string& url) const
    {
        return inBox("curl -sg " + url + " || printf failed").out;
    }
    /// The error of the last connection of "box" that has one.
    std::string lastError() const
    {
        std::string error;
        for (const Json& event : events("box", "disconnect"))
            if (event["error"].is_string())
                error = event["error"];
        return error;
    }

    /// Writes the [network] table of the user's own settings, or of the project's, which it then trusts.
    void setGlobal(const std::string& keys) const
    {
        paddockHome.write("config/paddock.toml", "[network]\n" + keys);
    }
    std::string trustProject(const std::string& keys) const
    {
        project.write("paddock.toml", "[network]\n" + keys);
        return succeed({"trust"});
    }

private:
    Running whenReady(Words argv, const std::string& code, const Words& arguments) const
    {
        argv.insert(argv.end(), {"/usr/bin/python3", "-u", "-c", code});
        argv.insert(argv.end(), arguments.begin(), arguments.end());
        Running running(argv, environment, project.path());
        running.await("ready\n");
        return running;
    }
};

} // namespace paddock::test
