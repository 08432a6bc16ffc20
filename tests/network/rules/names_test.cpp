#include "tests/network/rules/network_test.h"

namespace paddock::test {

/// The test world's name server. It logs each name to its argument, and gives an address beside each answer.
constexpr const char* recordServer = R"(
import socket, struct, sys
server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
server.bind(('127.0.0.1', 53))
def record(kind, data):
    return struct.pack('>HHHIH', 0xc00c, kind, 1, 60, len(data)) + data
print('ready')
while True:
    query, peer = server.recvfrom(512)
    end = query.index(b'\0', 12) + 5
    with open(sys.argv[1], 'ab') as log:
        log.write(query[12:end - 5] + b'\n')
    kind = query[end - 3]
    answers = {33: [record(33, struct.pack('>HHH', 0, 0, 27017) + b'\3api\xc0\x1d')],
               16: [record(16, b'\xc8' + bytes([97 + n]) * 200) for n in range(2)]}.get(kind, [])
    server.sendto(query[:2] + struct.pack('>5H', 0x8180 if answers else 0x8183, 1, len(answers), 0, 1) + query[12:end] +
                  b''.join(answers) + record(1, bytes(4)), peer)
)";

class Names : public NetworkTest {
protected:
    std::string resolved(const std::string& name, const std::string& type) const
    {
        const std::string code =
            "dns.promises.resolve(...process.argv.slice(1)).then(all => console.log(all.map(one => "
            "one.port ? one.name + ':' + one.port : one[0].length).join()), error => "
            "console.log(error.code))";
        return succeed({"exec", "box", "--", "node", "-e", code, name, type});
    }
};

TEST_F(Names, OnlyAnAllowedOneHasItsOtherRecords)
{
    const std::string log = home.write("asked", "");
    const Running server = python(recordServer, {log});
    paddockHome.write("config/paddock.toml", "[network]\ndeny = ['shut.wide.test']\n");
    startBox({"--allow", "db.example.test:27017", "--allow", "*.wide.test"});
    EXPECT_EQ(resolved("_mongodb._tcp.DB.example.test", "SRV"), "api.example.test:27017\n");
    EXPECT_EQ(resolved("a.wide.test", "TXT"), "200,200\n");
    EXPECT_EQ(resolved("db.example.test", "MX"), "ENOTFOUND\n");

    const std::string asked = home.read("asked");
    EXPECT_THAT(asked, HasSubstr("wide"));
    for (const char* name : {"other.example.test", "data.db.example.test", "_a._b.db.example.test",
                             "_much-too-long-for-a-service._tcp.db.example.test", "_x._tcp.shut.wide.test"})
        EXPECT_EQ(resolved(name, "SRV"), "ENODATA\n") << name;
    EXPECT_EQ(home.read("asked"), asked);
}

TEST_F(Names, OneThatPointsAtLoopbackReachesAServerInsideIfThereIsOne)
{
    const Running outer = python(echoServer, {"127.0.0.1", "3002"});
    startBox({"--no-ask", "--allow-private", "loopback.example.test:3002"});
    const Running inner = pythonInBox(echoServer, {"127.0.0.1", "3001"});
    pythonInBox(echoClient, {"loopback.example.test", "3001"});
    pythonInBox(echoClient, {"loopback.example.test", "3002"});
    EXPECT_NE(inBox("exec 3<>/dev/tcp/docs.example.test/3001; echo >&3; read <&3").status, 0);
    ASSERT_TRUE(eventually([&] { return events("box", "connect").size() >= 2; }));
    EXPECT_EQ(events("box", "connect")[0]["port"], 3002) << "the first never left";
}

} // namespace paddock::test
