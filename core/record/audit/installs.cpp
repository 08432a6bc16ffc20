#include "core/record/audit/installs.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"

#include <algorithm>
#include <ranges>

namespace paddock::audit {
namespace {

constexpr std::size_t mostScriptsKept = 20'000;
constexpr std::size_t mostOfAScript = 20;
constexpr std::size_t longestScriptLine = 200;

std::optional<Ecosystem> ecosystemInstalledBy(const Argv& argv)
{
    const auto manager = packageManagerOf(argv);
    if (manager == "cargo")
        return Ecosystem::Rust;
    // uv installs before it runs anything.
    if (manager == "uv")
        return Ecosystem::Python;
    return manager != "go" && changesPackages(argv) ? std::optional(Ecosystem::Node) : std::nullopt;
}

bool isBuildScript(const std::string& path)
{
    const auto name = sys::baseName(path);
    return name.starts_with("build-script-") || name.starts_with("build_script_");
}

void addOnce(std::vector<std::string>& lines, const std::string& line)
{
    if (lines.size() < mostOfAScript && std::ranges::count(lines, line) == 0)
        lines.push_back(line);
}

/// Whether a source such as "file:../lib" names this folder.
bool isLocalSource(std::string_view source, const std::string& folder)
{
    source.remove_prefix(source.starts_with("file:") ? 5 : 0);
    while (source.starts_with("./") || source.starts_with("../"))
        source.remove_prefix(source.find('/') + 1);
    return !source.empty() && folder.ends_with('/' + std::string(source));
}

} // namespace

void InstallLog::exec(const Start& start)
{
    const auto same = m_processes.find(start.pid);
    const bool isNew = same == m_processes.end() || same->second.hasEnded;
    const auto known = isNew ? m_processes.find(start.parentPid) : same;
    Process process = known == m_processes.end() || known->second.hasEnded ? Process() : known->second;
    if (!isNew && process.install)
        return;
    const bool inPackage =
        process.script && (m_scripts[*process.script].folder.contains("/node_modules/") ||
                           m_installs[m_scripts[*process.script].install].ecosystem != Ecosystem::Node);
    if (const auto ecosystem = inPackage ? std::nullopt : ecosystemInstalledBy(start.argv)) {
        m_processes[start.pid] = {.install = m_installs.size()};
        m_installs.push_back({*ecosystem, start.time});
        return;
    }
    auto line = shortCommand(start.argv, longestScriptLine);
    if (const auto install = std::exchange(process.install, {});
        install && m_scripts.size() < mostScriptsKept) {
        const Ecosystem ecosystem = m_installs[*install].ecosystem;
        const bool isBackend =
            std::ranges::any_of(start.argv, [](const auto& word) { return word.contains(" as backend"); });
        if (ecosystem == Ecosystem::Node ||
            (ecosystem == Ecosystem::Rust ? isBuildScript(start.path) : isBackend)) {
            process.script = m_scripts.size();
            m_scripts.push_back({*install, start.folder, start.path});
            line = ecosystem == Ecosystem::Node   ? line
                   : ecosystem == Ecosystem::Rust ? "build.rs"
                                                  : "build backend";
        }
    }
    if (!process.script) {
        m_processes.erase(start.pid);
        return;
    }
    addOnce(m_scripts[*process.script].run.commands, line);
    m_processes[start.pid] = process;
}

// The gate's word can arrive just after a short program's exit.
void InstallLog::exit(int pid)
{
    if (const auto process = m_processes.find(pid); process != m_processes.end())
        process->second.hasEnded = true;
}

void InstallLog::connect(int pid, const std::string& host, bool reached)
{
    const auto process = m_processes.find(pid);
    if (const auto script = process == m_processes.end() ? std::nullopt : process->second.script)
        if (auto& hosts = m_scripts[*script].run.hosts; hosts.size() < mostOfAScript || hosts.contains(host))
            hosts[host] |= reached;
}

bool InstallLog::belongsTo(const Script& script, const InstalledPackage& package)
{
    const auto& [ecosystem, name, version, source, lockFolder, onlyLast] = package;
    const auto& folder = script.folder;
    if (isLocalSource(source, folder))
        return true;
    if (ecosystem == Ecosystem::Python)
        return folder.contains('/' + name + '/' + version + '/') ||
               folder.contains('/' + name + '-' + version);
    if (ecosystem == Ecosystem::Rust) {
        // Cargo builds in "NAME-HASH", and runs the script in "NAME-VERSION" or the crate's own folder.
        const auto built = sys::baseName(sys::parentPath(script.path));
        const auto run = sys::baseName(folder);
        return run == name + '-' + version || (built.substr(0, built.rfind('-')) == name &&
                                               (!run.starts_with(name + '-') || !run.contains('.')));
    }
    const bool isOtherVersion =
        folder.contains("/.pnpm/") && !folder.contains('@' + version) && !folder.contains("file+");
    return folder.ends_with("/node_modules/" + name) && !isOtherVersion &&
           (lockFolder.empty() || folder.contains('/' + lockFolder + '/'));
}

std::optional<InstallRun> InstallLog::runOf(const InstalledPackage& package, std::int64_t until) const
{
    const auto counts = [&](const Install& install) {
        return install.ecosystem == package.ecosystem && install.time <= until;
    };
    const auto last = std::find_if(m_installs.rbegin(), m_installs.rend(), counts);
    if (last == m_installs.rend())
        return std::nullopt;
    const Install* chosen = package.onlyLastInstall ? &*last : nullptr;
    std::vector<const Script*> found;
    for (const Script& script : std::views::reverse(m_scripts)) {
        const Install* install = &m_installs[script.install];
        if (counts(*install) && (chosen == nullptr || chosen == install) && belongsTo(script, package)) {
            chosen = install;
            found.push_back(&script);
        }
    }
    InstallRun all;
    for (const Script* script : std::views::reverse(found)) {
        for (const auto& line : script->run.commands)
            addOnce(all.commands, line);
        for (const auto& [host, reached] : script->run.hosts)
            all.hosts[host] |= reached;
    }
    return all;
}

} // namespace paddock::audit
