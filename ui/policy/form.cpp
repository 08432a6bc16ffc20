#include "ui/policy/form.h"

namespace paddock::ui {

using FieldKind = FormField::Kind;

/// Without a word in front, an example would pass for a rule that is in force.
QString PolicyForm::like(const char* example)
{
    return tr("e.g. %1").arg(example);
}

FormSection PolicyForm::files()
{
    using enum FieldKind;
    return {
        tr("Files"),
        tr("Patterns are as in .gitignore, one a line."),
        {{"files.workspace",
          Choice,
          tr("The project"),
          {},
          {},
          {{"copy", tr("A copy that it can change")},
           {"read-only", tr("Read-only")},
           {"empty", tr("An empty folder in its place")}}},
         {"files.hide", Lines, tr("Hidden files"), like("deploy/keys/**"),
          tr("On top of untracked files that hold a secret.")},
         {"files.reveal", Lines, tr("Files to show all the same"), like(".env.test")},
         {"files.read_only", Lines, tr("Files that it cannot change"), like("migrations")},
         {"files.mounts",
          Records,
          tr("Other folders of yours"),
          tr("folder"),
          tr("Nothing that it does there reaches your files."),
          {},
          {{"source", Folder, tr("Your folder"), like("~/datasets")},
           {"target", Text, tr("Path inside"), tr("The same")},
           {"mode",
            Choice,
            tr("Shown as"),
            tr("Read-only (default)"),
            {},
            {{"read-only", tr("Read-only")}, {"copy", tr("A copy")}}}}},
         {"files.volumes",
          Records,
          tr("Volumes"),
          tr("volume"),
          tr("Folders that sandboxes share, and that outlast them."),
          {},
          {{"name", Text, tr("Name"), like("notes")}, {"target", Text, tr("Path inside"), like("/notes")}}},
         {"files.devices", Ticks, tr("Devices")}}};
}

FormSection PolicyForm::network()
{
    using enum FieldKind;
    return {
        tr("Network"),
        tr("One host a line, with an optional port. *.example.com is all its subdomains."),
        {{"network.default",
          Choice,
          tr("A host that no rule names"),
          {},
          {},
          {{"ask", tr("Ask me")},
           {"deny", tr("Deny it")},
           {"log", tr("Allow it if it is public, and record it")}}},
         {"network.presets", Ticks, tr("Presets"), {}, tr("The hosts of package registries and code hosts.")},
         {"network.allow", Lines, tr("Allowed hosts"), like("docs.rs"), tr("No port means 80 and 443.")},
         {"network.allow_private", Lines, tr("Allowed on your own network"), like("git.corp.test:22"),
          tr("These may have a private address.")},
         {"network.deny", Lines, tr("Denied hosts"), like("uploads.example.com"),
          tr("These always win. No port means every port.")},
         {"network.deny_quietly", Lines, tr("Denied without telling me"), like("telemetry.example.com"),
          tr("Unless a rule allows them.")},
         {"network.host_ports", Numbers, tr("Ports of your localhost"), like("5432 6379"),
          tr("Writes to them are real, and not reviewed.")},
         {"network.proxy", Text, tr("Proxy"), like("http://proxy.corp.test:3128"),
          tr("Or “none”. By default, your variables name it. A shared file cannot choose it.")},
         {"network.no_proxy", Lines, tr("Hosts that skip the proxy"), like("corp.test")},
         {"network.ca_file", File, tr("More certificate authorities"), like("~/corp-root.pem")}}};
}

FormSection PolicyForm::requests()
{
    using enum FieldKind;
    const auto mock = [](FormField part) {
        part.onlyForAction = "mock";
        return part;
    };
    FormField rules{"network.http",
                    Records,
                    tr("HTTP rules"),
                    tr("rule"),
                    {},
                    {},
                    {{"host", Text, tr("Host"), like("api.example.com")},
                     {"action",
                      Choice,
                      tr("Action"),
                      tr("Choose…"),
                      {},
                      {{"allow", tr("Allow")},
                       {"ask", tr("Ask me")},
                       {"deny", tr("Deny")},
                       {"mock", tr("Make up a reply")}}},
                     {"methods", Words, tr("Methods"), tr("All; or e.g. GET POST")},
                     {"path", Text, tr("Path"), tr("All; or e.g. /repos/**")},
                     {"rate", Text, tr("At most"), like("60/min")},
                     mock({"status", Number, tr("Status"), like("200")}),
                     mock({"body", Prose, tr("Body")}),
                     mock({"file", Text, tr("Or a file of the project"), like("mocks/reply.json")}),
                     mock({"service", Text, tr("Or another sandbox's port"), like("inbox:8025")}),
                     mock({"headers",
                           Pairs,
                           tr("Headers"),
                           tr("header"),
                           {},
                           {},
                           {{"name", Text, tr("Header"), like("Location")}, {"value", Text, tr("Value")}}})}};
    rules.ordered = true;
    return {tr("Requests"),
            tr("For these hosts, Paddock decides each request by its method and path. The first rule that "
               "matches wins."),
            {rules}};
}

FormSection PolicyForm::commands()
{
    using enum FieldKind;
    return {
        tr("Commands"),
        tr("One a line: a program, and any words that must follow it."),
        {{"commands.default",
          Choice,
          tr("A command that no rule names"),
          {},
          {},
          {{"allow", tr("Run it")}, {"ask", tr("Ask me")}, {"deny", tr("Deny it")}}},
         {"commands.deny", Lines, tr("Never run"), like("terraform apply"), tr("These always win.")},
         {"commands.ask", Lines, tr("Ask me first"), like("git push"), tr("These win over the next list.")},
         {"commands.allow", Lines, tr("Always run"), like("npm test")}}};
}

FormSection PolicyForm::variables()
{
    using enum FieldKind;
    return {tr("Variables"),
            tr("The sandbox can read every value that you hand in. Put keys under Secrets."),
            {{"env.pass", Lines, tr("Variables of yours to pass"), like("CARGO_*"),
              tr("One name a line; * and ? work.")},
             {"env.set",
              Pairs,
              tr("Fixed values"),
              tr("variable"),
              {},
              {},
              {{"name", Text, tr("Name"), like("CI")}, {"value", Text, tr("Value")}}},
             {"env.from_file",
              Pairs,
              tr("From files of the project"),
              tr("file"),
              tr("The file itself can stay hidden."),
              {},
              {{"name", Text, tr("File"), like(".env")},
               {"value", Words, tr("Names to take"), like("DATABASE_URL PORT")}}}}};
}

FormSection PolicyForm::secrets()
{
    using enum FieldKind;
    return {tr("Secrets"),
            tr("The sandbox gets a placeholder, and Paddock puts the key in on the way to its hosts. Never "
               "type a key here."),
            {{"secrets",
              Records,
              tr("Keys"),
              tr("secret"),
              {},
              {},
              {{"env", Text, tr("Variable inside"), like("GITHUB_TOKEN")},
               {"hosts", Words, tr("Hosts that may get it"), like("api.github.com")},
               {"from", Text, tr("Taken from"), tr("Your variable"),
                tr("env:NAME, keyring:NAME or command:LINE")},
               {"expires", Text, tr("Expires"), tr("Never"), tr("After 1h, or on 2027-01-31")},
               {"shape", Text, tr("Form of the placeholder"), like("ghp_{36}")},
               {"optional", Tick, tr("Start without it if it has no value")},
               {"ask", Tick, tr("Only when it asks and I agree")},
               {"plain", Tick, tr("Weaker: hand in the value itself")}}}}};
}

FormSection PolicyForm::limits()
{
    using enum FieldKind;
    return {
        tr("Limits"),
        tr("A limit that you leave empty is chosen to fit this computer."),
        {{"limits.memory", Text, tr("Memory"), like("4G")},
         {"limits.cpus", Number, tr("CPUs"), like("2")},
         {"limits.processes", Number, tr("Processes and threads"), like("2048")},
         {"limits.disk", Text, tr("Disk"), like("20G")},
         {"limits.time", Text, tr("Time for a run"), like("1h30m"), tr("By default there is no limit.")}}};
}

FormSection PolicyForm::system()
{
    using enum FieldKind;
    return {tr("General"),
            {},
            {{"agent", Choice, tr("Agent"), {}, tr("It runs when no command is given.")},
             {"system.nested_namespaces",
              Switch,
              tr("Programs may make sandboxes of their own"),
              {},
              tr("Browsers and containers need it. It exposes more of the kernel to them.")},
             {"system.rename_fix",
              Switch,
              tr("Help programs to rename the project's folders"),
              {},
              tr("On by default. Without it, such a rename fails.")}}};
}

FormSection PolicyForm::blueprint()
{
    using enum FieldKind;
    return {tr("Blueprint"),
            tr("What its sandboxes start from. The other sections go on top of the project's settings."),
            {{"description", Text, tr("Description")},
             {"extends", Text, tr("Builds on the blueprint"), like("coding")},
             {"setup", Lines, tr("Set-up steps"), like("npm ci"),
              tr("One a line. They run once, in a sandbox. ↵ is a line break within a step.")},
             {"inputs", Lines, tr("Build again when these change"), like("package-lock.json"),
              tr("By default, the lock files.")},
             {"image", Text, tr("Image"), like("debian:12")},
             {"dockerfile", Text, tr("Or a Dockerfile"), like("Dockerfile")},
             {"context", Text, tr("Folder that its COPY reads"), tr("The Dockerfile's own")},
             {"install_agent", Text, tr("Agent to install"), like("claude")},
             {"repositories",
              Records,
              tr("Other repositories"),
              tr("repository"),
              {},
              {},
              {{"url", Text, tr("URL")},
               {"target", Text, tr("Path inside"), like("/repos/lib")},
               {"commit", Text, tr("Commit"), tr("All 40 digits")}}},
             {"without", Words, tr("Without what other settings grant for"),
              like("network files.mounts secrets")}}};
}

FormSection PolicyForm::setupNetwork()
{
    FormSection section{tr("Set-up network"),
                        tr("If you set any of these, they take the place of the blueprint's own network "
                           "settings while it is set up."),
                        network().fields};
    section.fields.push_back(requests().fields.front());
    for (FormField& field : section.fields)
        field.key.prepend("setup_");
    return section;
}

std::vector<FormSection> PolicyForm::sections(bool ofBlueprint)
{
    std::vector all{network(), files(), commands(), requests(), variables(), secrets(), limits(), system()};
    if (ofBlueprint) {
        all.insert(all.begin(), blueprint());
        all.push_back(setupNetwork());
    }
    return all;
}

std::pair<QString, QString> PolicyForm::inWords(const QString& key, const QString& value)
{
    static const auto all = sections(false);
    for (const auto& section : all) {
        const auto field = std::ranges::find(section.fields, key, &FormField::key);
        if (field == section.fields.end())
            continue;
        if (field->kind == FieldKind::Switch)
            return {field->title, value == "true" ? tr("Yes") : tr("No")};
        const auto option = std::ranges::find(field->options, value, &FormField::Option::value);
        return {field->title, option == field->options.end() ? value : option->title};
    }
    return {key, value};
}

} // namespace paddock::ui
