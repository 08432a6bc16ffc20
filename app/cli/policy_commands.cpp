#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/inbound.h"
#include "core/api/types/policy.h"
#include "core/api/types/sandbox_methods.h"

#include <algorithm>

namespace paddock::cli {
namespace {

void printSentences(const std::string& heading, const std::vector<api::Sentence>& grants)
{
    if (grants.empty())
        return;
    printLine(heading);
    for (const auto& grant : grants)
        printLine((grant.effect == api::Effect::Widens ? "  ! " : "    ") + grant.sentence);
}

Result<int> trustProject(bool onlyShow)
{
    auto daemon = TRY(connectDaemon());
    const auto context = TRY(ownContext());
    const auto file = TRY(daemon.call(api::PolicyInspect{context}));
    if (file.file.empty() && file.removed.empty())
        return fail(Error::Code::NotFound,
                    file.project + " has no paddock.toml, so there is nothing to trust");

    const std::string path = file.file.empty() ? "The lack of a paddock.toml" : file.file;
    printSentences(path + " says (! widens what a sandbox can reach):", file.grants);
    if (file.grants.empty())
        printLine(path + " leaves the defaults as they are.");
    printSentences("New since you last trusted it:", file.added);
    printSentences("Gone since you last trusted it:", file.removed);
    if (!onlyShow)
        TRY(daemon.call(api::PolicyTrust{.context = context, .digest = file.digest}));
    printLine(!onlyShow || file.trusted ? "It is trusted as it stands." : "It is not trusted yet.");
    return exit_status::done;
}

Result<int> explainPolicy(const std::string& sandbox, const std::string& blueprint, bool json)
{
    api::PolicyExplain params;
    if (!blueprint.empty())
        params.blueprint = blueprint;
    if (sandbox.empty())
        params.context = TRY(ownContext());
    else
        params.sandbox = sandbox;
    const auto answer = TRY(callDaemon(params));
    if (json) {
        printJson(answer);
        return exit_status::done;
    }
    std::vector<std::vector<std::string>> rows{{"KEY", "VALUE", "FROM"}};
    for (const auto& row : answer.rows)
        rows.push_back({row.key, row.value, row.origin});
    printTable(rows);
    printLine("");
    rows = {{"LAYER", "FILE"}};
    for (const auto& file : answer.files)
        rows.push_back({nameOf(file.layer), file.path + (file.exists ? "" : " (absent)")});
    printTable(rows);
    return exit_status::done;
}

Result<int> passVariables(const std::string& sandbox, const std::vector<std::string>& words)
{
    auto daemon = TRY(connectDaemon());
    if (!words.empty())
        TRY(daemon.call(api::PolicyPassEnv{
            .sandbox = sandbox, .file = words[0], .names = std::vector(words.begin() + 1, words.end())}));
    std::vector<std::vector<std::string>> rows{{"HIDDEN FILE", "VARIABLE", "PASSED"}};
    for (const auto& file : TRY(daemon.call(api::PolicyEnvFiles{sandbox})))
        for (const auto& name : file.names)
            rows.push_back({file.file, name, std::ranges::count(file.passed, name) > 0 ? "yes" : "no"});
    printTable(rows);
    return exit_status::done;
}

Result<int> revealHidden(const std::string& sandbox, const std::vector<std::string>& files)
{
    auto daemon = TRY(connectDaemon());
    if (files.empty()) {
        const auto found = TRY(daemon.call(api::SandboxGet{sandbox}));
        for (const auto& file : found.hidden)
            printLine(file.path);
        return exit_status::done;
    }
    TRY(daemon.call(api::PolicyReveal{.sandbox = sandbox, .files = files}));
    for (const auto& file : files)
        printLine("revealed " + file);
    return exit_status::done;
}

} // namespace

void addPolicyCommands(Command top)
{
    struct Arguments {
        std::string sandbox;
        std::string blueprint;
        std::vector<std::string> words;
        bool flag = false;
    };
    const auto arguments = std::make_shared<Arguments>();

    top.command("trust", "Accept this project's paddock.toml as it stands, and print what it grants")
        .flag("--dry-run", arguments->flag, "Only print what it grants")
        .action([arguments] { return trustProject(arguments->flag); });

    Command policy = top.command("policy", "Look at what sandboxes of this project may do");
    policy.command("explain", "Print each setting in force, and where it came from")
        .option("--sandbox", "NAME", arguments->sandbox,
                "Include the options that this sandbox was created with")
        .option("--blueprint", "NAME", arguments->blueprint, "Include this blueprint")
        .flag("--json", arguments->flag, "Print JSON")
        .action(
            [arguments] { return explainPolicy(arguments->sandbox, arguments->blueprint, arguments->flag); });
    policy
        .command("pass",
                 "List the variables of hidden .env files, or choose which ones commands get from now on")
        .sandbox(arguments->sandbox)
        .option("choice", "FILE VARIABLE", arguments->words,
                "A hidden file, and exactly the variables to pass from it")
        .action([arguments] { return passVariables(arguments->sandbox, arguments->words); });
    policy
        .command("reveal", "List a sandbox's hidden files, or let it and the project's later ones read some")
        .sandbox(arguments->sandbox)
        .option("file", "FILE", arguments->words, "A hidden file, by its path from the project's top")
        .action([arguments] { return revealHidden(arguments->sandbox, arguments->words); });
}

} // namespace paddock::cli
