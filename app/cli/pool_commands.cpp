#include "app/cli/automation.h"
#include "app/cli/daemon_link.h"
#include "app/cli/limit_options.h"
#include "app/cli/output.h"
#include "core/base/text/words.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

struct PoolArguments {
    std::string pool;
    std::string size = "2";
    std::string blueprint;
    std::vector<std::string> allow;
    LimitOptions limits;
    bool noAsk = false;
    bool json = false;
    bool keep = false;
    std::string timeout;
    std::vector<std::string> command;
};

/// Waits for the first sandbox, so that a pool that cannot start any is not left behind unnoticed.
Result<int> makePool(const PoolArguments& arguments)
{
    Json params{{"pool", arguments.pool},
                {"blueprint", arguments.blueprint},
                {"allow", arguments.allow},
                {"ask", !arguments.noAsk},
                {"limits", arguments.limits.given()}};
    params["size"] = TRY(wholeNumber("the size", arguments.size));
    params["context"] = TRY(ownContext());
    auto daemon = TRY(connectDaemon());
    Json pool = TRY(daemon.call("pool.create", params));
    const auto follow = [&](const Json& pools) {
        const auto found = std::ranges::find_if(
            pools, [&](const Json& listed) { return listed.value("name", "") == arguments.pool; });
        pool = found == pools.end() ? Json{{"error", "the pool was removed"}} : *found;
    };
    daemon.onNotification([&](const std::string&, const Json& changed) { follow(changed["pools"]); });
    follow(TRY(daemon.call("pool.subscribe", {})));
    while (pool["ready"].empty() && pool["error"].is_null())
        TRY(daemon.dispatch());
    if (pool["error"].is_null())
        return exit_status::done;
    const std::string why = pool["error"];
    ignore(daemon.call("pool.remove", {{"pool", arguments.pool}}));
    return fail(Error::Code::State, why);
}

Result<int> listPools(bool json)
{
    const Json pools = TRY(callDaemon("pool.list", {}));
    std::vector<std::vector<std::string>> rows{{"NAME", "READY", "TAKEN", "BLUEPRINT", "PROJECT"}};
    for (const Json& pool : pools)
        rows.push_back({pool["name"], std::to_string(pool["ready"].size()) + " of " + pool["size"].dump(),
                        pool["taken"].dump(), pool["blueprint"].is_null() ? "-" : pool["blueprint"],
                        pool["project"]});
    if (json)
        printJson(pools);
    else if (pools.empty())
        say("there are no pools; make one with `paddock pool create NAME`");
    else
        printTable(rows);
    for (const Json& pool : pools)
        if (!json && !pool["error"].is_null())
            say(pool.value("name", "") + " cannot start a sandbox: " + pool.value("error", ""));
    return exit_status::done;
}

Result<std::string> takeSandbox(const std::string& pool, const char* keep)
{
    return TRY(callDaemon("pool.take", {{"pool", pool}, {"keep", keep}})).value("name", "");
}

Result<int> runFromPool(const PoolArguments& arguments)
{
    if (!arguments.timeout.empty())
        TRY(text::parseDuration(arguments.timeout));
    const std::string sandbox = TRY(takeSandbox(arguments.pool, arguments.keep ? "always" : "never"));
    auto status = execInSandbox(sandbox, arguments.command, arguments.timeout, arguments.json);
    if (arguments.keep)
        say("the sandbox is kept as " + sandbox);
    // It goes by itself when its command ends, but the command may never have started.
    else if (!status || *status >= exit_status::paddockFailed)
        ignore(callDaemon("sandbox.remove", {{"sandbox", sandbox}, {"force", true}}));
    return status;
}

} // namespace

void addPoolCommands(Command top)
{
    const auto arguments = std::make_shared<PoolArguments>();
    Command pools = top.command("pool", "Keep fresh sandboxes of this project ready for use");
    const auto onPool = [&](const std::string& name, const std::string& summary) {
        return pools.command(name, summary).option("pool", "POOL", arguments->pool, "The pool");
    };
    const auto call = [arguments](const char* method) {
        return [=]() -> Result<int> {
            TRY(callDaemon(method, {{"pool", arguments->pool}}));
            return exit_status::done;
        };
    };

    Command create = onPool("create", "Make a pool, and wait until its first sandbox is ready");
    create.option("--size", "K", arguments->size, "How many sandboxes to keep ready (default 2)")
        .option("--blueprint", "B", arguments->blueprint, "Their blueprint")
        .option("--allow", "HOST[:PORT]", arguments->allow, "Allow a public host")
        .flag("--no-ask", arguments->noAsk, "Deny other hosts at once instead of asking");
    arguments->limits.addTo(create);
    create.action([arguments] { return makePool(*arguments); });

    pools.command("ls", "List the pools").flag("--json", arguments->json, "Print JSON").action([arguments] {
        return listPools(arguments->json);
    });
    onPool("take", "Take a running sandbox for yourself, and print its name")
        .action([arguments]() -> Result<int> {
            printLine(TRY(takeSandbox(arguments->pool, "always")));
            return exit_status::done;
        });
    onPool("run", "Run one command in a fresh sandbox of a pool, and throw that away")
        .flag("--json", arguments->json, "Print the output and how the command ended as one JSON object")
        .flag("--keep", arguments->keep, "Keep the sandbox, to review its changes")
        .option("--timeout", "TIME", arguments->timeout, "End the command after this long")
        .option("command", "WORD", arguments->command, "The command; put -- before it if it has options")
        .rest(arguments->command)
        .relaysStatus()
        .action([arguments] { return runFromPool(*arguments); });
    onPool("resize", "Change how many sandboxes a pool keeps ready")
        .option("size", "K", arguments->size, "The number")
        .action([arguments]() -> Result<int> {
            const int size = TRY(wholeNumber("the size", arguments->size));
            TRY(callDaemon("pool.resize", {{"pool", arguments->pool}, {"size", size}}));
            return exit_status::done;
        });
    onPool("refresh", "Replace the ready sandboxes, so that they hold the project as it is now")
        .action(call("pool.refresh"));
    onPool("rm", "Remove a pool and its unused sandboxes").action(call("pool.remove"));
}

} // namespace paddock::cli
