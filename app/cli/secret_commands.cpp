#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/secrets.h"
#include "core/base/text/words.h"

#include <termios.h>
#include <unistd.h>

namespace paddock::cli {
namespace {

constexpr std::size_t longestSecretInput = 32 << 10;

struct SecretArguments {
    std::string name;
    std::vector<std::string> surplus;
    bool json = false;
};

std::string secretDestination(const api::Secret& secret)
{
    const std::string hosts = text::join(secret.hosts, ", ");
    if (secret.plain)
        return "anywhere (plain: the sandbox reads it)";
    if (hosts.empty() && secret.lastUsed && !secret.lastUsed->host.empty())
        return "last went to " + secret.lastUsed->host;
    if (hosts.empty() && secret.from.starts_with("keyring:" + api::agentKeyName({})))
        return "the provider of each agent that takes it";
    if (hosts.empty())
        return secret.env.empty() ? "nowhere (in no policy)" : "nowhere now";
    if (!secret.afterRestart.empty())
        return hosts + " (after a restart of " + text::join(secret.afterRestart, ", ") + ')';
    return secret.ask ? hosts + " (on request)" : hosts;
}

Result<int> listSecrets(bool asJson)
{
    const auto context = TRY(ownContext());
    const auto listed = TRY(callDaemon(api::SecretList{context}));
    for (const auto& problem : listed.problems)
        say("not listed: " + problem);
    if (asJson) {
        printJson(listed.secrets);
        return exit_status::done;
    }
    const auto textOr = [](const std::string& value, const char* otherwise) {
        return value.empty() ? otherwise : value;
    };
    std::vector<std::vector<std::string>> rows{
        {"NAME", "FROM", "GOES TO", "EXPIRES", "LAST USED", "PROJECT"}};
    for (const auto& secret : listed.secrets) {
        const auto& used = secret.lastUsed;
        rows.push_back(
            {textOr(secret.env, "-"), secret.from, secretDestination(secret), textOr(secret.expires, "never"),
             used ? text::timestamp(used->time.ms).substr(0, 19) + "Z by " + used->sandbox : "never",
             textOr(secret.project, secret.env.empty() ? "-" : "all")});
    }
    if (rows.size() > 1)
        printTable(rows);
    else
        say("there are no secrets; add [[secrets]] to paddock.toml, or store one with `paddock secret set "
            "NAME`");
    return exit_status::done;
}

/// Ctrl-C arrives as a key, so that the terminal's echo is always put back.
Result<std::string> typeSecret(const std::string& name, const termios& saved)
{
    termios quiet = saved;
    quiet.c_lflag &= ~static_cast<tcflag_t>(ECHO | ISIG);
    quiet.c_cc[VEOL] = saved.c_cc[VINTR];
    TRY(check(::tcsetattr(0, TCSANOW, &quiet), "hiding what you type"));
    ignore(sys::writeAll(2, "Value of " + name + " (not shown): "));
    std::string line(longestSecretInput, '\0');
    line.resize(std::max<ssize_t>(0, sys::retry([&] { return ::read(0, line.data(), line.size()); })));
    // What is left of a paste must not reach the shell.
    ::tcsetattr(0, TCSAFLUSH, &saved);
    ignore(sys::writeAll(2, "\n"));
    if (line.ends_with(static_cast<char>(saved.c_cc[VINTR])))
        return fail(Error::Code::Cancelled, "nothing was stored");
    return line;
}

Result<int> setSecret(const SecretArguments& arguments)
{
    if (!arguments.surplus.empty()) {
        say("the value goes on standard input, since other programs can read a command line");
        return exit_status::usage;
    }
    termios saved{};
    auto value = ::tcgetattr(0, &saved) == 0 ? typeSecret(text::showCommand({arguments.name}), saved)
                                             : sys::readAll(0, longestSecretInput);
    if (!value && value.error().code() == Error::Code::Limit)
        return fail(Error::Code::Limit, "a value has at most 16 kB");
    if (!value)
        return fail(value.error());
    if (value->ends_with('\n'))
        value->pop_back();
    const auto context = TRY(ownContext());
    TRY(callDaemon(api::SecretSet{.context = context, .name = arguments.name, .value = *value}));
    say(arguments.name.starts_with(api::agentKeyName({}))
            ? "stored; agents get it where that variable is not set"
            : "stored; use it with from = \"keyring:" + arguments.name + "\" in a [[secrets]] table");
    return exit_status::done;
}

Result<int> removeSecret(const std::string& name)
{
    const auto context = TRY(ownContext());
    TRY(callDaemon(api::SecretRemove{.context = context, .name = name}));
    say("removed from the keyring; a running sandbox that has it can use it until it stops");
    return exit_status::done;
}

} // namespace

void addSecretCommands(Command top)
{
    const auto arguments = std::make_shared<SecretArguments>();
    auto secret = top.command("secret", "List secrets, and keep values in your keyring");
    secret.command("ls", "Show where each secret may go and when it was used, but never a value")
        .flag("--json", arguments->json, "Print it as JSON")
        .action([arguments] { return listSecrets(arguments->json); });
    secret.command("set", "Store a value in your keyring; it is read from standard input")
        .option("name", "NAME", arguments->name, "Its name, as in from = \"keyring:NAME\"")
        .option("surplus", "", arguments->surplus, "Refused: a value does not belong on a command line")
        .action([arguments] { return setSecret(*arguments); });
    secret.command("rm", "Remove a value from your keyring")
        .option("name", "NAME", arguments->name, "Its name")
        .action([arguments] { return removeSecret(arguments->name); });
}

} // namespace paddock::cli
