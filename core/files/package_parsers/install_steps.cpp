#include "core/base/text/words.h"
#include "core/files/package_parsers/node.h"
#include "core/files/package_parsers/parsers.h"

#include <algorithm>
#include <fnmatch.h>

namespace paddock::locks {
namespace {

using InstallSteps = jobs::ReadInstallSteps::Reply;

/// A file that names more is not read for the rest.
constexpr std::size_t mostFilesRun = 1000;

bool matchesAny(const std::string& word, std::string_view patterns)
{
    return std::ranges::any_of(text::split(patterns, ' '), [&](const std::string& pattern) {
        return ::fnmatch(pattern.c_str(), word.c_str(), 0) == 0;
    });
}

/// The words of each command in a line of shell, or of each statement of a script.
std::vector<std::vector<std::string>> commandsIn(std::string_view script)
{
    std::string plain(script);
    for (char& letter : plain)
        letter = std::string_view(";&|").contains(letter)           ? '\n'
                 : std::string_view("\t\r\"'`(),").contains(letter) ? ' '
                                                                    : letter;
    std::vector<std::vector<std::string>> commands;
    for (const auto& line : text::split(plain, '\n'))
        commands.push_back(text::split(line, ' '));
    return commands;
}

void addRun(std::set<std::string>& files, const std::string& name)
{
    if (files.size() < mostFilesRun && name.size() < 500)
        for (const char* ending : {"", ".js", ".cjs", ".mjs", ".ts", "/index.js"})
            files.insert(name + ending);
}

/// What a command only reads, as a compiler does its sources, is not run.
void addFilesRun(std::string_view script, InstallSteps& found, std::set<std::string>& imports)
{
    std::string folder;
    for (const auto& words : commandsIn(script)) {
        bool isCommand = true;
        bool isRun = false;
        for (std::size_t at = 0; at < words.size(); ++at) {
            const auto& word = words[at];
            const auto previous = at > 0 ? words[at - 1] : "";
            if (word.starts_with('.') && matchesAny(previous, "*require import from -r --require --import")) {
                addRun(imports, folder + word);
            } else if (previous == "cd" && folder.size() < 500) {
                folder += word + '/';
            } else if (matchesAny(word,
                                  "node nodejs sh bash zsh python python3 perl ruby tsx ts-node babel-node "
                                  "bun deno zx source .")) {
                isRun = true;
            } else if (!word.starts_with('-') && !word.contains('=') &&
                       !matchesAny(word, "run env cross-env exec then")) {
                if (isRun || (isCommand && word.contains('/')))
                    addRun(found.runs, folder + word);
                if (isCommand && word == "make")
                    addRun(found.runs, folder + "Makefile");
                isCommand = isRun = false;
            }
        }
    }
}

/// Each item is a step by itself, so that dropping one is nothing new.
void addSettings(const Node& settings, std::string_view keys, InstallSteps& found)
{
    for (const Node& setting : settings.children) {
        if (!matchesAny(setting.key, keys) || setting.text == "false")
            continue;
        if (setting.isScalar)
            found.steps.insert(setting.key + '=' + setting.text);
        for (const Node& item : setting.children)
            if (item.text != "false")
                found.steps.insert(setting.key + ' ' + item.key + '=' + item.content());
    }
}

constexpr std::string_view pnpmSettings =
    "onlyBuiltDependencies* allowBuilds dangerouslyAllowAllBuilds "
    "configDependencies pnpmfile globalPnpmfile scriptShell nodeOptions";
/// It stands for the absence of a setting that turns scripts off, so that removing that is something new.
constexpr const char* scriptsAreRun = "scripts are run";

void addPackageScripts(const Node& scripts, InstallSteps& found)
{
    constexpr std::size_t mostScripts = 2000;
    std::vector<std::string> wanted{"install", "prepare", "prepublish", "dependencies", "pnpm:devPreinstall"};
    if (scripts.children.size() > mostScripts)
        wanted = {"*"};
    std::set<const Node*> taken;
    for (std::size_t next = 0; next < std::min(wanted.size(), mostScripts); ++next) {
        const auto patterns = wanted[next] + " pre" + wanted[next] + " post" + wanted[next];
        for (const Node& script : scripts.children) {
            if (text::trim(script.text).empty() || !matchesAny(script.key, patterns) ||
                !taken.insert(&script).second)
                continue;
            // Of two with one name, only the last runs.
            if (scripts.children.size() <= mostScripts && &scripts[script.key] != &script)
                continue;
            found.steps.insert(script.key + '=' + script.text);
            addFilesRun(script.text, found, found.runs);
            for (const auto& words : commandsIn(script.text)) {
                const auto runner = std::ranges::find_if(words, [](const std::string& word) {
                    return matchesAny(
                        word, "npm pnpm yarn bun run-s run-p npm-run-all* concurrently --run *npm_execpath*");
                });
                for (auto word = runner; word != words.end(); ++word)
                    if (word != runner)
                        wanted.push_back(word->substr(word->starts_with("npm:") ? 4 : 0));
            }
        }
    }
}

void addPackage(const Node& package, InstallSteps& found)
{
    addPackageScripts(package["scripts"], found);
    addSettings(package, "allowScripts trustedDependencies", found);
    addSettings(package["pnpm"], pnpmSettings, found);
    for (const Node& dependency : package["dependenciesMeta"].children)
        if (dependency["built"].text == "true")
            found.steps.insert("built " + dependency.key);
    // Corepack fetches and runs what this names.
    if (const auto& manager = package["packageManager"].text; manager.contains("://"))
        found.steps.insert(manager);
}

void addCrate(const Node& crate, InstallSteps& found)
{
    const auto& build = crate["package"]["build"].text;
    if (!crate["package"].exists() || build == "false")
        return;
    const bool isUsual = build.empty() || build == "true" || build == "build.rs";
    found.runs.insert(isUsual ? "build.rs" : build);
    if (!isUsual)
        found.steps.insert(build);
}

void addHatchHooks(const Node& node, InstallSteps& found)
{
    addSettings(node, "hooks", found);
    if (const Node& custom = node["hooks"]["custom"]; custom.exists())
        found.runs.insert(custom["path"].exists() ? custom["path"].text : "hatch_build.py");
    for (const Node& child : node.children)
        addHatchHooks(child, found);
}

void addPythonProject(const Node& project, InstallSteps& found)
{
    const Node& system = project["build-system"];
    const auto& backend = system["build-backend"].text;
    if (!backend.empty() &&
        !matchesAny(backend, "setuptools.build_meta* hatchling.build flit_core.buildapi uv_build "
                             "poetry.core.masonry.api pdm.backend maturin mesonpy "
                             "scikit_build_core.build"))
        found.steps.insert(backend);
    addSettings(system, "backend-path", found);
    auto module = backend.substr(0, std::min<std::size_t>(backend.find(':'), 500));
    std::ranges::replace(module, '.', '/');
    for (const Node& folder : system["backend-path"].children)
        if (found.runs.size() < mostFilesRun)
            found.runs.insert(
                {folder.text + '/' + module + ".py", folder.text + '/' + module + "/__init__.py"});
    const Node& tool = project["tool"];
    addHatchHooks(tool["hatch"], found);
    addSettings(tool["setuptools"], "cmdclass", found);
    const Node& poetry = tool["poetry"]["build"];
    for (const Node* script : {&poetry, &poetry["script"], &tool["pdm"]["build"]["custom-hook"]}) {
        if (!script->text.empty()) {
            found.steps.insert(script->text);
            found.runs.insert(script->text);
        }
    }
}

/// .npmrc, and the .yarnrc of Yarn 1.
void addPlainSettings(std::string content, InstallSteps& found)
{
    std::ranges::replace(content, '\r', '\n');
    bool ignoresScripts = false;
    for (const auto written : linesOf(content)) {
        std::string line(text::trim(written));
        std::erase_if(line, [](char letter) { return letter == '"' || letter == '\''; });
        const auto end = std::min(line.find_first_of("= \t"), line.size());
        const auto key = line.substr(0, end);
        const auto value = line.substr(std::min(line.find_first_not_of("= \t", end), line.size()));
        if (matchesAny(key, "ignore-scripts --ignore-scripts --install.ignore-scripts"))
            ignoresScripts = value != "false";
        else if (value != "false" &&
                 matchesAny(key,
                            "script-shell node-options node-gyp git onload-script pnpmfile global-pnpmfile "
                            "yarn-path allow-scripts* dangerously-allow-all-* only-built-dependencies*"))
            found.steps.insert(key + '=' + value);
    }
    if (!ignoresScripts)
        found.steps.insert(scriptsAreRun);
}

void addYamlSettings(const Node& documents, InstallSteps& found)
{
    bool ignoresScripts = false;
    for (const Node& settings : documents.children) {
        addSettings(settings, pnpmSettings, found);
        addSettings(settings, "yarnPath plugins enableScripts", found);
        ignoresScripts =
            settings["enableScripts"].text == "false" || settings["ignoreScripts"].text == "true";
    }
    if (!ignoresScripts)
        found.steps.insert(scriptsAreRun);
}

} // namespace
} // namespace paddock::locks

namespace paddock::parsers {

jobs::ReadInstallSteps::Reply readInstallSteps(const jobs::ReadInstallSteps& job)
{
    using namespace locks;
    const auto content = withoutMark(job.text);
    InstallSteps found;
    // A tool may read what these parsers refuse. Such a file is one step, if it has a word that could matter.
    const auto take = [&](const Result<Node>& read, void (*add)(const Node&, InstallSteps&),
                          std::string_view words) {
        if (read)
            add(*read, found);
        else if (std::ranges::any_of(text::split(words, ' '),
                                     [&](const auto& word) { return content.contains(word); }))
            found.steps.insert(job.text);
    };
    if (job.file == "package.json")
        take(readJson(content), addPackage, "install prepare prepublish Built Builds Scripts \\u");
    else if (job.file == "cargo.toml")
        take(readToml(content), addCrate, "build \\u");
    else if (job.file == "pyproject.toml")
        take(readToml(content), addPythonProject, "build hooks cmdclass \\u");
    else if (job.file == "pnpm-workspace.yaml" || job.file == ".yarnrc.yml")
        take(readYaml(content), addYamlSettings, ":");
    else if (job.file == ".npmrc" || job.file == ".yarnrc")
        addPlainSettings(std::string(content), found);
    else
        addFilesRun(content, found, found.imports);
    return found;
}

} // namespace paddock::parsers
