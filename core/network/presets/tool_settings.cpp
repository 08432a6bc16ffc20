#include "core/network/presets/tool_settings.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/isolation/rootfs/catalogue.h"

#include "core/files/tree/stamp.h"
#include <algorithm>
#include <fnmatch.h>
#include <glob.h>
#include <mutex>
#include <span>

namespace paddock::presets {
namespace {

constexpr int toolTimeLimitMs = 20'000;
constexpr std::size_t mostOutputsKept = 64;

bool matchesGlob(const std::string& pattern, const std::string& text)
{
    return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

/// Without comments, and with each element on a line of its own.
std::string xmlAsLines(std::string_view xml)
{
    std::string lines;
    for (std::size_t at = 0; at < xml.size(); ++at) {
        if (xml.substr(at).starts_with("<!--")) {
            at = std::min(xml.find("-->", at), xml.size()) + 2;
            continue;
        }
        if (xml[at] == '<')
            lines += '\n';
        lines += xml[at] == '\n' ? ' ' : xml[at];
    }
    return lines;
}

std::string firstWord(std::string_view line)
{
    std::string word = text::lowerAscii(line.substr(0, line.find_first_of(" \t=")));
    std::ranges::replace(word, '_', '-');
    if (word.ends_with(':'))
        word.pop_back();
    return word;
}

} // namespace

std::vector<std::string> hostsOfUrls(std::string_view text)
{
    std::vector<std::string> hosts;
    for (std::size_t at = 0; (at = text.find("://", at)) != std::string_view::npos;) {
        const auto scheme = text.substr(0, at);
        at += 3;
        auto authority = text.substr(at, text.find_first_of("/?# \t\r\n\"',|<", at) - at);
        authority.remove_prefix(authority.rfind('@') + 1);
        if (authority.ends_with(']') && !authority.starts_with('['))
            authority.remove_suffix(1);
        // As a rule, a star would stand for other hosts too.
        if ((scheme.ends_with("http") || scheme.ends_with("https")) && !authority.contains('*'))
            hosts.emplace_back(authority);
    }
    return hosts;
}

std::string linesWithKeys(std::string content, const std::vector<std::string>& keys)
{
    if (text::trim(content).starts_with('<'))
        content = xmlAsLines(content);
    std::string kept;
    std::optional<std::size_t> keptIndent;
    for (const auto& whole : text::split(content, '\n')) {
        const auto line = text::trim(std::string_view(whole).substr(0, whole.find(" #")));
        if (line.empty() || line.starts_with('#') || line.starts_with(';'))
            continue;
        const auto indent = whole.find_first_not_of(" \t");
        const bool continues = keptIndent && (indent > *keptIndent || line.starts_with("- "));
        if (!continues) {
            const auto word = firstWord(line);
            const bool wanted = std::ranges::any_of(keys, [&](auto& key) { return matchesGlob(key, word); });
            keptIndent = wanted ? std::optional(indent) : std::nullopt;
        }
        if (keptIndent)
            kept.append(line) += '\n';
    }
    return kept;
}

ToolSettings::ToolSettings(sys::Caller caller, std::string project)
    : m_caller(std::move(caller)), m_project(std::move(project))
{
    // Under `npm run` or `npx`, these carry what the project's own .npmrc says.
    if (m_caller.environment.contains("npm_execpath"))
        std::erase_if(m_caller.environment,
                      [](const auto& variable) { return variable.first.starts_with("npm_"); });
    std::erase_if(m_caller.environment, [&](const auto& variable) {
        return variable.first != "PATH" && variable.second.starts_with('/') && isInProject(variable.second);
    });
    auto folders = text::split(m_caller.searchPath(), ':');
    std::erase_if(folders,
                  [&](const auto& folder) { return !folder.starts_with('/') || isInProject(folder); });
    m_caller.environment["PATH"] = text::join(folders, ":");
}

bool ToolSettings::isInProject(const std::string& path) const
{
    return !m_project.empty() &&
           (sys::isWithin(path, m_project) || sys::isWithin(sys::realPath(path).value_or(path), m_project));
}

sys::Environment ToolSettings::variables(const std::string& pattern) const
{
    sys::Environment found = m_caller.environment;
    std::erase_if(found, [&](const auto& variable) { return !matchesGlob(pattern, variable.first); });
    return found;
}

std::vector<std::string> ToolSettings::files(const std::string& pattern) const
{
    std::vector<std::string> paths{rootfs::expandPath(m_caller, pattern)};
    if (pattern.contains('*')) {
        glob_t matches{};
        ::glob(paths.front().c_str(), 0, nullptr, &matches);
        const std::span names(matches.gl_pathv, matches.gl_pathc);
        paths.assign(names.begin(), names.end());
        ::globfree(&matches);
    }
    std::erase_if(paths, [&](const std::string& path) {
        struct stat status{};
        return ::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || isInProject(path);
    });
    return paths;
}

std::optional<std::string> ToolSettings::outputOf(std::vector<std::string> argv,
                                                  const std::vector<std::string>& settings) const
{
    static std::mutex mutex;
    static std::map<std::string, std::string> outputs;

    const auto program = sys::findProgram(argv.front(), m_caller.searchPath());
    if (!program || isInProject(*program))
        return std::nullopt;
    // A tool also has settings beside itself, such as PREFIX/etc/npmrc and PREFIX/.condarc.
    const std::string prefix = sys::parentPath(sys::parentPath(*program));
    const std::string own = argv.front() + "rc";
    std::string key = text::join(argv, " ") + m_caller.home() + tree::stampOfPath(*program) +
                      tree::stampOfPath(prefix + "/etc/" + own) + tree::stampOfPath(prefix + "/." + own) +
                      tree::stampOfPath("/etc/" + own);
    for (const auto& path : settings)
        key += tree::stampOfPath(path);
    for (const char* pattern : {"[Nn][Pp][Mm]_*", "CONDA*", "MAMBA*"})
        key += text::join(sys::flatten(variables(pattern)), "\n");
    if (const std::scoped_lock lock(mutex); outputs.contains(key))
        return outputs.at(key);

    argv.front() = *program;
    const auto run = sys::capture({.argv = argv, .environment = m_caller.environment}, toolTimeLimitMs);
    if (!run || run->status != 0)
        return std::nullopt;
    const std::scoped_lock lock(mutex);
    if (outputs.size() >= mostOutputsKept)
        outputs.clear();
    return outputs[key] = run->output;
}

} // namespace paddock::presets
