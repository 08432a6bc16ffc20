#include "core/base/text/json.h"
#include "tests/isolation/containers/container_test.h"
#include "tests/support/cli/mock_server.h"

#include <algorithm>

namespace paddock::test {

using testing::HasSubstr;

class Engine : public ContainerTest {};

constexpr const char* buildAndRun = R"(
    printf 'FROM %s\nCOPY notes.txt /\nRUN rm /bin/vi; chown 999 /notes.txt\nUSER 999\n' $IMAGE >Dockerfile
    docker build -q -t app . >/dev/null
    docker run --name once app sh -c 'cat /notes.txt; id -u; stat -c %u /notes.txt; test ! -e /bin/vi'
    docker ps -a --format '{{.Names}}'
    echo typed | docker run -i --rm app cat
    docker run --rm app sh -c 'exit 7' || echo $?)";

TEST_F(Engine, StartsOnFirstUseAndServesDockersClient)
{
    startBox("box", {"--containers"});
    EXPECT_EQ(listed("box")["reach"]["containers"], true);
    EXPECT_EQ(in("box", "pgrep -c podman || true"), "0\n");
    EXPECT_THAT(in("box", "docker --version"), HasSubstr("Docker version"));
    EXPECT_EQ(in("box", buildAndRun), "notes\n999\n999\nonce\ntyped\n7\n");

    // Its images and containers outlast a stop, and no other sandbox has them.
    succeed({"stop", "box"});
    EXPECT_EQ(in("box", "docker start -a once"), "notes\n999\n999\n");
    EXPECT_EQ(inside("docker ps -aq; docker images -q app", {"--rm", "--containers"}).out, "");
}

TEST_F(Engine, SuppliesDockerWhereThereIsNoClient)
{
    const auto programs = home.mkdir("programs/bin");
    ASSERT_EQ(outside("ln -s /usr/bin/{bash,git} ~/programs/bin").status, 0);
    environment["PATH"] = programs;
    EXPECT_THAT(succeed({"run", "--rm", "--containers", "--", "docker", "--version"}), HasSubstr("podman"));
    startBox("box", {"--containers"});
    EXPECT_EQ(in("box", buildAndRun), "notes\n999\n999\nonce\ntyped\n7\n");
}

TEST_F(Engine, PullsAndContainersPassTheGate)
{
    const MockServer server(publicAddress, 80, "hello");
    startBox("box", {"--containers", "--no-ask", "--allow", "docs.example.test"});
    in("box", "docker pull -q $IMAGE; docker network create own");
    EXPECT_NE(paddock({"exec", "box", "docker", "pull", "api.example.test/busybox"}).status, 0);

    int connections = 0;
    for (const std::string network : {"bridge", "own", "host"}) {
        const std::string fetch = "docker run --rm --network " + network + " $IMAGE wget -qO- http://";
        EXPECT_EQ(in("box", fetch + "docs.example.test"), "hello") << network;
        EXPECT_EQ(in("box", fetch + "other.example.test || echo refused"), "refused\n") << network;
        EXPECT_EQ(server.connections(), ++connections) << network;
    }
    std::map<std::string, std::string> verdicts;
    for (const Json& event : events("box", "connect"))
        verdicts[event["host"]] = event["verdict"];
    EXPECT_THAT(verdicts,
                testing::IsSupersetOf({std::pair<const std::string, std::string>{"api.example.test", "deny"},
                                       {"docs.example.test", "allow"},
                                       {"other.example.test", "deny"}}));

    const std::string direct = std::string(" $IMAGE wget -T 1 -qO- http://") + publicAddress;
    EXPECT_EQ(in("box", "docker run --rm --privileged --network host" + direct + " || echo refused"),
              "refused\n");
    EXPECT_EQ(server.connections(), connections);
}

TEST_F(Engine, PublishesPortsOnTheSandboxsLocalhost)
{
    startBox("box", {"--containers"});
    in("box", "docker run -d --name web -p 8080:80 -v $PWD:/www $IMAGE httpd -f -h /www");
    const auto fetch = [&](const std::string& host) {
        return in("box", "curl -s " + host + "/notes.txt || true");
    };
    ASSERT_TRUE(eventually([&] { return fetch("localhost:8080") == "notes\n"; }));
    EXPECT_EQ(fetch("$(docker inspect -f '{{.NetworkSettings.IPAddress}}' web)"), "notes\n");
    EXPECT_EQ(
        in("box", "docker run --rm --add-host sandbox:host-gateway $IMAGE wget -qO- sandbox:8080/notes.txt"),
        "notes\n");
    in("box", "docker kill web");
    EXPECT_EQ(fetch("localhost:8080"), "");
}

TEST_F(Engine, ContainersProgramsAreRecordedAndLimited)
{
    startBox("box", {"--containers", "--disk", "100M"});
    in("box", "docker run --rm --user 999 $IMAGE sh -c 'cp /bin/busybox /tmp/echo; /tmp/echo only here'");
    EXPECT_TRUE(std::ranges::any_of(events("box", "exec"), [](const Json& event) {
        return event["argv"] == Json{"/tmp/echo", "only", "here"};
    }));

    EXPECT_THAT(events("box", "limit"), testing::IsEmpty());
    paddock(
        {"exec", "box", "--", "sh", "-c",
         "docker run -d --user 999 $IMAGE sh -c 'mkdir -pm 700 /tmp/work; fallocate -l 200M /tmp/work/big'"});
    EXPECT_TRUE(eventually([&] {
        return std::ranges::any_of(events("box", "limit"),
                                   [](const Json& event) { return event["limit"] == "disk"; });
    }));
}

TEST_F(Engine, APrivilegedContainerReachesNoMore)
{
    project.write(".env", "TOKEN=made-up-secret\n");
    const auto secret = home.write("private.txt", "private");
    writeSettings("files.read_only = ['notes.txt']\n");
    startBox("box", {"--containers"});
    in("box", "docker run -d --name all --privileged -v /:/host -w /host$PWD $IMAGE sleep 1d");
    const auto works = [&](const std::string& script) {
        return paddock({"exec", "box", "--", "docker", "exec", "all", "sh", "-c", script}).status == 0;
    };
    EXPECT_TRUE(works("cat notes.txt && echo new >new.txt"));
    EXPECT_FALSE(works("cat .env"));
    EXPECT_FALSE(works("cat /host" + secret));
    EXPECT_TRUE(works("mount -o remount,bind,rw,nosuid,nodev /host/tmp"));
    EXPECT_FALSE(works("mount -o remount,bind,rw,nosuid,nodev /host/usr"));
    EXPECT_FALSE(
        works("mount -o remount,bind,rw,nosuid,nodev $PWD/notes.txt; umount notes.txt; echo >notes.txt"));
    EXPECT_TRUE(works("cat /proc/self/environ"));
    EXPECT_TRUE(works("grep paddock-init /host/proc/1/status"));
    EXPECT_FALSE(works("cat /host/proc/1/environ"));
    in("box", "kill -STOP 1; kill -KILL 1");
    EXPECT_EQ(in("box", "cat notes.txt new.txt"), "notes\nnew\n");
    EXPECT_FALSE(project.has("new.txt"));
}

TEST_F(Engine, FollowsPathsThatAreGrantedAndTakenBack)
{
    const auto data = home.mkdir("data");
    home.write("data/file", "shown\n");
    startBox("box", {"--containers"});
    const std::string read = "docker run --rm -v /:/host $IMAGE cat /host" + data + "/file || echo absent";
    EXPECT_EQ(in("box", read), "absent\n");
    Running asking = start({"exec", "box", "--", "paddock-ask", "path", data, "--reason", "test"});
    const std::string id = awaitRequest()["id"];
    succeed({"approve", id});
    EXPECT_EQ(asking.finish().status, 0);
    EXPECT_EQ(in("box", read), "shown\n");
    succeed({"revoke", id});
    EXPECT_EQ(in("box", read), "absent\n");
}

TEST_F(Engine, SaysThatItHasFailed)
{
    startBox("box", {"--containers"});
    in("box", "touch /var/lib/containers/networks");
    // A client that is slow to send its request sees only a closed connection.
    EXPECT_TRUE(eventually(
        [&] { return paddock({"exec", "box", "docker", "ps"}).err.contains("/run/containers.log"); }));
    EXPECT_THAT(in("box", "cat /run/containers.log"), HasSubstr("networks"));
    EXPECT_EQ(in("box", "rm /var/lib/containers/networks; docker ps -q"), "");
}

TEST_F(Engine, DoctorChecksAPrivilegedContainer)
{
    const Json findings = json({"doctor", "--json"});
    EXPECT_EQ(findings.back()["name"], "containers.privileged");
    EXPECT_THAT(findings.back().value("detail", ""), HasSubstr("are all refused"));
    EXPECT_EQ(foreignFiles(), "");
}

} // namespace paddock::test
