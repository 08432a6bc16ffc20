#include "app/cli/automation.h"
#include "app/cli/daemon_link.h"
#include "app/cli/limit_options.h"
#include "app/cli/output.h"
#include "core/api/types/pools.h"
#include "core/api/types/removal.h"
#include "core/base/text/words.h"
#include <algorithm>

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
    api::PoolCreate create{
        .pool = arguments.pool,
        .options = {.blueprint = arguments.blueprint, .allow = arguments.allow, .ask = !arguments.noAsk}};
    create.options.limits = arguments.limits.changes();
    create.size = TRY(wholeNumber("the size", arguments.size));
    create.context = TRY(ownContext());
    auto daemon = TRY(connectDaemon());
    api::Pool pool = TRY(daemon.call(create));
    const auto follow = [&](const std::vector<api::Pool>& pools) {
        const auto found = std::ranges::find(pools, arguments.pool, &api::Pool::name);
        pool = found == pools.end() ? api::Pool{.error = "the pool was removed"} : *found;
    };
    daemon.onNotified([&](const api::Notification& arrived) {
        if (const auto changed = arrived.as<api::PoolChanged>())
            follow(changed->pools);
    });
    follow(TRY(daemon.call(api::PoolSubscribe{})));
    while (pool.ready.empty() && !pool.error)
        TRY(daemon.dispatch());
    if (!pool.error)
        return exit_status::done;
    const std::string why = *pool.error;
    ignore(daemon.call(api::PoolRemove{.pool = arguments.pool}));
    return fail(Error::Code::State, why);
}

Result<int> listPools(bool json)
{
    const auto pools = TRY(callDaemon(api::PoolList{}));
    std::vector<std::vector<std::string>> rows{{"NAME", "READY", "TAKEN", "BLUEPRINT", "PROJECT"}};
    for (const api::Pool& pool : pools)
        rows.push_back({pool.name, std::to_string(pool.ready.size()) + " of " + std::to_string(pool.size),
                        std::to_string(pool.taken), pool.blueprint.empty() ? "-" : pool.blueprint,
                        pool.project});
    if (json)
        printJson(pools);
    else if (pools.empty())
        say("there are no pools; make one with `paddock pool create NAME`");
    else
        printTable(rows);
    for (const api::Pool& pool : pools)
        if (!json && pool.error)
            say(pool.name + " cannot start a sandbox: " + *pool.error);
    return exit_status::done;
}

Result<std::string> takeSandbox(const std::string& pool, api::Keep keep)
{
    return TRY(callDaemon(api::PoolTake{.pool = pool, .keep = keep})).name;
}

Result<int> runFromPool(const PoolArguments& arguments)
{
    if (!arguments.timeout.empty())
        TRY(text::parseDuration(arguments.timeout));
    const std::string sandbox =
        TRY(takeSandbox(arguments.pool, arguments.keep ? api::Keep::Always : api::Keep::Never));
    auto status = execInSandbox(sandbox, arguments.command, arguments.timeout, arguments.json);
    if (arguments.keep)
        say("the sandbox is kept as " + sandbox);
    // It goes by itself when its command ends, but the command may never have started.
    else if (!status || *status >= exit_status::paddockFailed)
        ignore(callDaemon(api::SandboxRemove{.sandbox = sandbox, .force = true}));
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
    const auto call = [arguments]<typename M>(const M& /*method*/) {
        return [=]() -> Result<int> {
            TRY(callDaemon(M{.pool = arguments->pool}));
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
            printLine(TRY(takeSandbox(arguments->pool, api::Keep::Always)));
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
            TRY(callDaemon(api::PoolResize{.pool = arguments->pool, .size = size}));
            return exit_status::done;
        });
    onPool("refresh", "Replace the ready sandboxes, so that they hold the project as it is now")
        .action(call(api::PoolRefresh{}));
    onPool("rm", "Remove a pool and its unused sandboxes").action(call(api::PoolRemove{}));
}

} // namespace paddock::cli
