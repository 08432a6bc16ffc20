#include "tests/network/http/http_test.h"

namespace paddock::test {
namespace {

using HttpRuntimes = HttpTest;

TEST_F(HttpRuntimes, NodeTrustsTheGateAndSendsTheKey)
{
    trust(secretTable + rule("deny", "methods = ['DELETE']") + rule("allow"));
    environment["PATH"] = PADDOCK_TOOLS_PREFIX "/bin:" + environment["PATH"];
    project.write("client.mjs", R"(
for (const method of ["POST", "DELETE"]) {
    const reply = await fetch(process.env.API + "/a", {method, body: "x", headers: {"x-api-key": process.env.KEY}});
    console.log(reply.status, reply.ok ? await reply.text() : (await reply.json()).error.type);
})");
    EXPECT_EQ(output("node client.mjs"), "200 hello\n403 denied\n");
    EXPECT_EQ(server->requests().at(0)["headers"]["x-api-key"], realKey);
}

TEST_F(HttpRuntimes, JavaTrustsTheGateAndSendsTheKey)
{
    trust(secretTable);
    project.write("Client.java", R"(
import java.net.URI;
import java.net.http.*;
class Client {
    public static void main(String[] arguments) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(System.getenv("API") + "/a"))
            .header("Authorization", "Bearer " + System.getenv("KEY")).expectContinue(true)
            .POST(HttpRequest.BodyPublishers.ofString("x")).build();
        System.out.print(HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
})");
    EXPECT_EQ(output("java Client.java"), "hello");
    EXPECT_EQ(server->requests().at(0)["headers"]["authorization"], std::string("Bearer ") + realKey);
}

} // namespace
} // namespace paddock::test
