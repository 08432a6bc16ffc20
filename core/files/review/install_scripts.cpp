#include "core/files/review/install_scripts.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/review/answer_cache.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace paddock::review {
namespace {

constexpr std::array packageManifests{"package.json", "Cargo.toml", "pyproject.toml"};
constexpr std::array packageSettings{"package.json", "cargo.toml", "pyproject.toml", "pnpm-workspace.yaml",
                                     ".yarnrc.yml",  ".yarnrc",    ".npmrc"};
/// A package manager runs these because they are there.
constexpr std::array runByName{"setup.py", "pdm_build.py", "binding.gyp", ".pnpmfile.cjs", ".pnpmfile.mjs"};

/// Empty if it leaves the project.
std::string pathFrom(const std::string& folder, const std::string& relative)
{
    auto path = (std::filesystem::path(folder) / relative).lexically_normal().string();
    return tree::isPlainPath(path) ? path : "";
}

} // namespace

bool InstallScripts::areChangedBy(const Row& row)
{
    const auto name = text::lowerAscii(sys::baseName(row.path));
    if (std::ranges::count(packageSettings, name) > 0)
        return gainsSteps(row, name);
    if (!row.after.hasContent() || !isRun(row.path))
        return false;
    return sys::baseName(row.source()) != sys::baseName(row.path) ||
           !m_trees.orEmpty(m_trees.contents.sameContent(row.before, row.after));
}

/// Null if they cannot be told.
std::shared_ptr<const InstallScripts::Steps> InstallScripts::stepsOf(const std::string& name,
                                                                     const Version& version)
{
    static AnswerCache<Steps> cache;
    if (version.isLink() || version.size > largestCompared)
        return nullptr;
    const auto read = [&]() -> Result<std::shared_ptr<const Steps>> {
        const auto key = name + ' ' + (version.isFile() ? TRY(m_trees.contents.hash(version)) : "");
        if (auto known = cache.find(key))
            return known;
        const jobs::ReadInstallSteps job{name, TRY(m_trees.contents.read(version))};
        // Not the operation's own, so that a file which brings a parser down is only held back.
        if (!m_worker || !m_worker->answered())
            m_worker = std::make_unique<confined::Worker>();
        auto steps = m_worker->ask(job);
        if (!steps)
            return nullptr;
        const auto bytes = 4 * codec::encode(*steps).size();
        return cache.keep(key, std::move(*steps), bytes);
    };
    return m_trees.orEmpty(read());
}

bool InstallScripts::gainsSteps(const Row& row, const std::string& name)
{
    // What is moved to the top runs at the next install there, wherever it lay before.
    const bool wasSame = row.oldPath.empty() ||
                         (sys::baseName(row.oldPath) == sys::baseName(row.path) && row.path.contains('/'));
    const auto after = stepsOf(name, row.after);
    if (!after || after->steps.empty())
        return !after;
    const auto before = stepsOf(name, wasSame ? row.before : Version());
    return !before || !std::ranges::includes(before->steps, after->steps);
}

bool InstallScripts::isRun(const std::string& path)
{
    auto folder = sys::parentPath(path);
    if (('/' + path).contains("/.yarn/releases/") || ('/' + path).contains("/.yarn/plugins/"))
        return true;
    // In a Python package, a setup.py is a module like any other.
    if (std::ranges::count(runByName, sys::baseName(path)) > 0)
        return folder.empty() || !path.ends_with(".py") ||
               !m_trees.orEmpty(m_trees.current(folder + "/__init__.py")).exists() ||
               m_trees.orEmpty(m_trees.current(folder + "/pyproject.toml")).exists();
    for (; !filesRunFrom(folder).contains(path); folder = sys::parentPath(folder))
        if (folder.empty())
            return false;
    return true;
}

const std::set<std::string>& InstallScripts::filesRunFrom(const std::string& folder)
{
    constexpr std::size_t mostFollowed = 2000;
    const auto [known, isNew] = m_filesRun.try_emplace(folder);
    auto& files = known->second;
    std::vector<std::string> unread;
    const auto follow = [&](const std::string& file, const std::string& name) {
        const auto version = m_trees.orEmpty(m_trees.current(file));
        const auto steps = version.isFile() ? stepsOf(name, version) : nullptr;
        if (!steps)
            return;
        const auto add = [&](const std::string& path) {
            if (!path.empty() && files.insert(path).second)
                unread.push_back(path);
        };
        for (const auto& run : steps->runs)
            add(pathFrom(folder, run));
        // Only a script's own helpers: through the package's code, nearly every file would be reached.
        const auto own = sys::parentPath(file);
        for (const auto& imported : steps->imports)
            if (const auto path = pathFrom(own, imported); own != folder && path.starts_with(own + '/'))
                add(path);
    };
    if (isNew)
        for (const char* manifest : packageManifests)
            follow(sys::joinPath(folder, manifest), text::lowerAscii(manifest));
    for (std::size_t at = 0; at < std::min(unread.size(), mostFollowed); ++at)
        if (const auto file = unread[at]; !file.ends_with(".rs") && !file.ends_with(".py"))
            follow(file, "");
    return files;
}

} // namespace paddock::review
