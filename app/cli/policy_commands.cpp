#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/selection.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

void printSentences(const std::string& heading, const Json& grants)
{
    if (grants.empty())
        return;
    printLine(heading);
    for (const Json& grant : grants)
        printLine((grant["effect"] == "widens" ? "  ! " : "    ") + grant.value("sentence", ""));
}

Result<int> trustProject(bool onlyShow)
{
    auto daemon = TRY(connectDaemon());
    const Json context = TRY(ownContext());
    const Json file = TRY(daemon.call("policy.inspect", {{"context", context}}));
    if (file["file"].is_null() && file["removed"].empty())
        return fail(Error::Code::NotFound,
                    file.value("project", "") + " has no paddock.toml, so there is nothing to trust");

    const std::string path = file["file"].is_null() ? "The lack of a paddock.toml" : file["file"];
    printSentences(path + " says (! widens what a sandbox can reach):", file["grants"]);
    if (file["grants"].empty())
        printLine(path + " leaves the defaults as they are.");
    printSentences("New since you last trusted it:", file["added"]);
    printSentences("Gone since you last trusted it:", file["removed"]);
    if (!onlyShow)
        TRY(daemon.call("policy.trust", {{"context", context}, {"digest", file["digest"]}}));
    printLine(!onlyShow || file["trusted"] == true ? "It is trusted as it stands."
                                                   : "It is not trusted yet.");
    return exit_status::done;
}

Result<int> explainPolicy(const std::string& sandbox, const std::string& blueprint, bool json)
{
    Json params;
    if (!blueprint.empty())
        params["blueprint"] = blueprint;
    if (sandbox.empty())
        params["context"] = TRY(ownContext());
    else
        params["sandbox"] = sandbox;
    const Json answer = TRY(callDaemon("policy.explain", params));
    if (json) {
        printJson(answer);
        return exit_status::done;
    }
    std::vector<std::vector<std::string>> rows{{"KEY", "VALUE", "FROM"}};
    for (const Json& row : answer["rows"])
        rows.push_back({row["key"], row["value"], row["origin"]});
    printTable(rows);
    printLine("");
    rows = {{"LAYER", "FILE"}};
    for (const Json& file : answer["files"])
        rows.push_back({file["layer"], file.value("path", "") + (file["exists"] == true ? "" : " (absent)")});
    printTable(rows);
    return exit_status::done;
}

Result<int> passVariables(const std::string& sandbox, const std::vector<std::string>& words)
{
    auto daemon = TRY(connectDaemon());
    if (!words.empty())
        TRY(daemon.call("policy.pass_env", {{"sandbox", sandbox},
                                            {"file", words[0]},
                                            {"names", std::vector(words.begin() + 1, words.end())}}));
    std::vector<std::vector<std::string>> rows{{"HIDDEN FILE", "VARIABLE", "PASSED"}};
    for (const Json& file : TRY(daemon.call("policy.env_files", {{"sandbox", sandbox}})))
        for (const Json& name : file["names"])
            rows.push_back({file["file"], name, std::ranges::count(file["passed"], name) > 0 ? "yes" : "no"});
    printTable(rows);
    return exit_status::done;
}

Result<int> revealHidden(const std::string& sandbox, const std::vector<std::string>& files)
{
    auto daemon = TRY(connectDaemon());
    if (files.empty()) {
        const Json found = TRY(daemon.call("sandbox.get", {{"sandbox", sandbox}}));
        for (const Json& file : found["hidden"])
            printLine(file["path"].get<std::string>());
        return exit_status::done;
    }
    TRY(daemon.call("policy.reveal", {{"sandbox", sandbox}, {"files", files}}));
    printPaths("revealed", files);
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
