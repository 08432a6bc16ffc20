#include "core/setup/agents/proposal.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/json.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/policy/model/host_rule.h"

#include "core/base/text/urls.h"
#include "core/files/git/folders.h"
#include <algorithm>
#include <deque>
#include <dirent.h>
#include <fnmatch.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::proposal {
namespace {

constexpr int deepestPackage = 2;
constexpr std::size_t mostFolders = 500;

/// Lock files come before the manifests that they go with, as the better reason.
constexpr std::pair<const char*, const char*> presetsByFile[] = {{"package-lock.json", "npm"},
                                                                 {"pnpm-lock.yaml", "npm"},
                                                                 {"yarn.lock", "npm"},
                                                                 {"bun.lock*", "npm"},
                                                                 {"package.json", "npm"},
                                                                 {"uv.lock", "pip"},
                                                                 {"poetry.lock", "pip"},
                                                                 {"Pipfile*", "pip"},
                                                                 {"requirements*.txt", "pip"},
                                                                 {"pyproject.toml", "pip"},
                                                                 {"setup.py", "pip"},
                                                                 {"Cargo.lock", "cargo"},
                                                                 {"Cargo.toml", "cargo"},
                                                                 {"go.sum", "go"},
                                                                 {"go.mod", "go"},
                                                                 {"Gemfile*", "rubygems"},
                                                                 {"pom.xml", "maven"},
                                                                 {"build.gradle*", "gradle"},
                                                                 {"build.gradle*", "maven"},
                                                                 {"conda-lock.yml", "conda"},
                                                                 {"environment.y*ml", "conda"},
                                                                 {"pixi.*", "conda"}};

constexpr const char* composeFiles[] = {"compose.y*ml", "compose.*.y*ml", "docker-compose*.y*ml"};

void add(Proposal& proposal, const Line& line)
{
    const auto same = [&](const Line& other) { return other.key == line.key && other.value == line.value; };
    if (std::ranges::none_of(proposal.lines, same))
        proposal.lines.push_back({line.key, line.value, text::visible(line.reason)});
}

std::vector<sys::FolderEntry> sortedEntries(const std::string& path)
{
    const auto folder = sys::openFolder(path);
    auto entries = (folder ? sys::listFolder(folder->get()) : fail(folder.error()))
                       .value_or(std::vector<sys::FolderEntry>{});
    std::ranges::sort(entries, {}, &sys::FolderEntry::name);
    return entries;
}

bool holdsOthersCode(const std::string& name)
{
    constexpr std::array names{"node_modules", "vendor", "third_party", "venv", "target", "build", "dist"};
    return name.starts_with('.') || std::ranges::count(names, name) > 0;
}

void addPackages(Proposal& proposal, const std::string& project)
{
    std::deque<std::string> folders{""};
    for (std::size_t seen = 0; !folders.empty() && seen < mostFolders; ++seen, folders.pop_front()) {
        const std::string folder = folders.front();
        const auto entries = sortedEntries(sys::joinPath(project, folder));
        for (const auto& [pattern, preset] : presetsByFile)
            for (const auto& entry : entries)
                if (entry.type != DT_DIR && ::fnmatch(pattern, entry.name.c_str(), 0) == 0)
                    add(proposal, {"network.presets", preset, sys::joinPath(folder, entry.name)});
        for (const char* pattern : composeFiles)
            for (const auto& entry : entries)
                if (entry.type != DT_DIR && ::fnmatch(pattern, entry.name.c_str(), 0) == 0)
                    add(proposal, {"system.containers", "true", sys::joinPath(folder, entry.name)});
        for (const auto& entry : entries)
            if (entry.type == DT_DIR && !holdsOthersCode(entry.name) &&
                text::split(folder, '/').size() < deepestPackage)
                folders.push_back(sys::joinPath(folder, entry.name));
    }
}

void addRemotes(Proposal& proposal, const std::string& project)
{
    const auto folders = git::foldersOnDisk(project);
    const std::string config = (folders ? folders->common : project + "/.git") + "/config";
    for (const auto& setting : git::readConfig(config).value_or(std::vector<git::Setting>{})) {
        const std::string& url = setting.value;
        if (::fnmatch("remote.*.url", setting.name.c_str(), 0) != 0 || url.starts_with("file:") ||
            url.find(':') >= url.find('/') || url.contains('*'))
            continue;
        const auto rule = policy::parseHostRule(text::withoutUrlCredentials(url));
        if (!rule)
            continue;
        const std::string reason = "the git remote " + setting.name.substr(7, setting.name.size() - 11);
        const std::string host = rule->text().substr(0, rule->text().find(':'));
        if (host == "github.com" || host == "gitlab.com")
            add(proposal, {"network.presets", host.substr(0, host.find('.')), reason});
        else
            add(proposal, {"network.allow", rule->text(), reason});
    }
}

void addAgent(Proposal& proposal, const std::string& project, const std::vector<agents::Profile>& agents)
{
    if (agents.empty())
        return;
    for (const auto& entry : sortedEntries(project))
        for (const auto& agent : agents) {
            const auto words = text::split(text::lowerAscii(entry.name), '.');
            if (!words.empty() && words.front() == agent.id)
                return add(proposal, {"agent", agent.id, entry.name});
        }
    const auto tried = std::ranges::find_if(agents, [](const auto& agent) { return !agent.tried.empty(); });
    const auto& chosen = tried == agents.end() ? agents.front() : *tried;
    add(proposal, {"agent", chosen.id, chosen.name});
}

} // namespace

std::string Proposal::text() const
{
    std::string agent;
    std::string system;
    std::map<std::string, std::string, std::greater<>> lists;
    for (const Line& line : lines)
        if (line.key == "agent")
            agent = "agent = " + text::encodeJson(line.value) + '\n';
        else if (line.key == "system.containers")
            system = "\n[system]\ncontainers = true # for " + line.reason + '\n';
        else
            lists[line.key.substr(line.key.find('.') + 1)] +=
                "    " + text::encodeJson(line.value) + ", # for " + line.reason + '\n';
    std::string toml = "version = 1\n" + agent + "\n[network]\ndefault = \"ask\"\n";
    for (const auto& [name, items] : lists)
        toml.append(name).append(" = [\n").append(items).append("]\n");
    return toml + system;
}

Proposal propose(const std::string& project, const std::vector<agents::Profile>& agents)
{
    Proposal proposal;
    addAgent(proposal, project, agents);
    addPackages(proposal, project);
    addRemotes(proposal, project);
    return proposal;
}

Result<> writeNew(const std::string& path, const Proposal& proposal)
{
    const auto file = sys::openAt(AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (!file && file.error().errnum() == EEXIST)
        return fail(Error::Code::Exists, text::visible(path) +
                                             " exists, and was left as it is; `paddock init "
                                             "--dry-run` prints the proposal to take lines from");
    if (!file)
        return fail(file.error());
    auto written = sys::writeAll(file->get(), proposal.text());
    if (!written)
        ::unlink(path.c_str());
    return written;
}

} // namespace paddock::proposal
