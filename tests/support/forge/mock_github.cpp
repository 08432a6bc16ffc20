#include "tests/support/forge/mock_github.h"

#include "core/base/sys/sockets.h"
#include "tests/support/world/expect.h"

#include <unistd.h>

namespace paddock::test {
namespace {

constexpr std::string_view githubProgram =
#include "github.inc"
    ;

} // namespace

MockGitHub::MockGitHub()
{
    const sys::Environment bare{{"PATH", "/usr/bin:/bin"}, {"HOME", m_folder.path()}};
    m_folder.write("token", token);
    m_folder.write("gh/config.yml", "http_unix_socket: " + path("api.sock") + '\n');
    m_folder.write("gh/hosts.yml", std::string("github.com:\n  user: me\n  oauth_token: ") + token + '\n');
    m_folder.write("ssh", R"sh(#!/bin/sh
        for command; do :; done
        cd "$(dirname "$0")" && exec sh -c "$(echo "$command" | sed "s|'/|'|")")sh",
                   0755);
    for (const char* repository : {"acme/shop.git", "me/shop.git"})
        must(sys::capture({{"/usr/bin/git", "init", "-q", "--bare", "-b", "main", path(repository)}, bare},
                          60000));

    auto ready = must(sys::makePipe());
    m_python = must(sys::spawn({{"/usr/bin/python3", m_folder.write("github.py", githubProgram)},
                                bare,
                                m_folder.path(),
                                {-1, ready.write.get(), 2}}));
    ready.write.reset();
    for (char letter = 0; letter != '\n';)
        if (::read(ready.read.get(), &letter, 1) != 1)
            throw std::runtime_error("the mock of GitHub did not start");
}

sys::Environment MockGitHub::variables() const
{
    return {{"GH_CONFIG_DIR", path("gh")}, {"GIT_SSH_COMMAND", path("ssh")}, {"GIT_SSH_VARIANT", "ssh"}};
}

void MockGitHub::logOut() const
{
    m_folder.write("gh/hosts.yml", "");
}

void MockGitHub::change(int number, const nlohmann::json& fields) const
{
    control({{"number", number}, {"change", fields}});
}

void MockGitHub::deleteBranchesAtMerge() const
{
    control({{"settings", {{"deletes_branches", true}}}});
}

nlohmann::json MockGitHub::control(const nlohmann::json& order) const
{
    const auto socket = must(sys::connectUnix(path("api.sock")));
    const auto body = order.dump();
    must(sys::writeAll(socket.get(), "POST /control HTTP/1.0\r\nContent-Length: " +
                                         std::to_string(body.size()) + "\r\n\r\n" + body));
    const auto reply = must(sys::readAll(socket.get(), 64 << 20));
    return nlohmann::json::parse(reply.substr(reply.find("\r\n\r\n")));
}

} // namespace paddock::test
