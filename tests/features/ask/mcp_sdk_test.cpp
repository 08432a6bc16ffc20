#include "tests/features/ask/asking_test.h"

namespace paddock::test {

using McpSdk = AskingTest;

TEST_F(McpSdk, TheOfficialClientListsAndCallsTheTools)
{
    const std::string prefix = PADDOCK_TOOLS_PREFIX;
    environment["PATH"] = prefix + "/bin:" + environment["PATH"];
    project.write("client.cjs", R"(
        const sdk = require('module').createRequire(process.argv[2] + '/');
        const { Client } = sdk('@modelcontextprotocol/sdk/client/index.js');
        const { StdioClientTransport } = sdk('@modelcontextprotocol/sdk/client/stdio.js');
        (async () => {
            const client = new Client({ name: 'test', version: '1' });
            client.onerror = (error) => { throw error; };
            await client.connect(new StdioClientTransport({ command: 'paddock-ask', args: ['mcp'] }));
            await client.ping();
            console.log(client.getServerVersion().name, (await client.listTools()).tools.map((tool) => tool.name).join());
            for (const [name, args] of [['request_host', { target: 'docs.example.test', reason: 'manual' }],
                                        ['run_on_host', { command: ['true'], reason: 'try' }],
                                        ['what_is_allowed', {}], ['recent_denials', {}]]) {
                const result = await client.callTool({ name, arguments: args });
                console.log(name, result.isError, result.content[0].text);
            }
            await client.close();
        })();)");
    Running client = start({"run", "--rm", "--", "node", "client.cjs", prefix + "/lib/mcp-sdk"});
    client.await("paddock what_is_allowed,recent_denials,run_on_host,request_host");
    succeed({"approve", awaitRequest()["id"], "--for", "run"});
    client.await("request_host false Granted for this run");
    succeed({"deny", awaitRequest()["id"], "--note", "stay inside"});
    for (const char* part : {"run_on_host true", "stay inside", "Allowed hosts: docs.example.test",
                             "recent_denials false", "stay inside"})
        client.await(part);
    EXPECT_EQ(client.finish().status, 0);
}

} // namespace paddock::test
