#include "core/files/workspace/survey.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/files/tree/tree.h"
#include "core/files/workspace/encrypted.h"
#include "core/files/workspace/git_layout.h"
#include "core/files/workspace/secret_files.h"
#include "core/files/workspace/stray_objects.h"

#include <algorithm>
#include <climits>
#include <filesystem>

namespace paddock::workspace {
namespace {

/// Leaves room for a layer's own path in front.
constexpr std::size_t longestPath = PATH_MAX - 256;

class Surveyor {
public:
    Surveyor(FileFilter& fileFilter, const std::function<bool()>& goOn)
        : m_project(fileFilter.project), m_filter(fileFilter), m_hiding(fileFilter.hiding), m_goOn(goOn)
    {}

    Result<Survey> run()
    {
        m_root = TRY(sys::openFolder(m_project));
        TRY(visit({}, {}, GitPlace::Outside));
        bool hasGrafts = !m_standalone.empty();
        for (std::size_t at = 0; at < m_survey.repositories.size(); ++at) {
            TRY(addBorrowed(at));
            hasGrafts = hasGrafts || !m_survey.repositories[at].lenders.empty();
        }
        if (hasGrafts) {
            // A worktree's own files were added last, and win over the common folder's.
            auto& entries = m_survey.manifest.entries;
            std::ranges::reverse(entries);
            std::ranges::stable_sort(entries, tree::PathOrder(), &Entry::path);
            entries.erase(std::ranges::unique(entries, {}, &Entry::path).begin(), entries.end());
        }
        for (const auto& checkout : m_survey.checkouts)
            treatAs(checkout.gitFolder + "/index", Treatment::GitIndex);
        for (const auto& config : m_standalone)
            treatAs(config, Treatment::StandaloneConfig);
        return std::move(m_survey);
    }

private:
    /// `source` is empty for a folder that is at `folder` in the project.
    Result<> visit(const std::string& folder, const std::string& source, GitPlace place)
    {
        if (!m_goOn())
            return fail(Error::Code::Cancelled, "the start was cancelled");
        auto children = examine(folder, source);
        if (!children && folder.empty())
            return fail(children.error().during("reading", m_project));
        if (!children) {
            if (!tree::isAbsence(children.error()))
                m_survey.unreadable.push_back(folder);
            return {};
        }
        const bool hasHead =
            std::ranges::any_of(*children, [](const Entry& child) { return child.path.ends_with("/HEAD"); });
        if (hasHead && (place == GitPlace::Modules ||
                        (place == GitPlace::Outside && m_filter.isBareRepository(folder)))) {
            const auto own = source.empty() ? sys::joinPath(m_project, folder) : source;
            addRepository(folder, {own, own});
            place = GitPlace::Top;
        }
        for (auto& child : *children)
            TRY(place == GitPlace::Outside ? add(std::move(child)) : addInGit(std::move(child), place));
        return {};
    }

    /// The folder is closed again before its children are entered, so depth costs no descriptors.
    Result<std::vector<Entry>> examine(const std::string& folder, const std::string& source)
    {
        const auto dir = TRY(source.empty() ? sys::openBeneath(m_root.get(), folder.empty() ? "." : folder,
                                                               O_RDONLY | O_DIRECTORY)
                                            : sys::openFolder(source));
        auto names = TRY(sys::listFolder(dir.get()));
        std::ranges::sort(names, {}, &sys::FolderEntry::name);
        std::vector<Entry> children;
        children.reserve(names.size());
        for (const auto& [name, type] : names) {
            auto path = sys::joinPath(folder, name);
            const auto status = sys::statAt(dir.get(), name);
            if (!status && tree::isAbsence(status.error()))
                continue;
            if (!status || path.size() > longestPath)
                m_survey.unreadable.push_back(std::move(path));
            else if (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode) || S_ISLNK(status->st_mode))
                children.push_back({std::move(path), factsOf(*status),
                                    source.empty() ? source : sys::joinPath(source, name)});
        }
        return children;
    }

    Facts factsOf(const struct stat& status) const
    {
        const auto node = tree::Node::of(status);
        return {.size = node.size,
                .inode = node.inode,
                .mtime = node.mtime,
                .ctime = node.ctime,
                .mode = node.mode,
                .racy = tree::isRacy(node.ctime, m_start)};
    }

    Result<> add(Entry entry)
    {
        if (m_hiding.isLeftOut(entry.path))
            return {};
        if (entry.path == ".git" || entry.path.ends_with("/.git"))
            return addDotGit(std::move(entry));
        if (!m_filter.hidesByName(entry.path, S_ISDIR(entry.facts.mode)))
            return keep(std::move(entry), GitPlace::Outside);
        m_survey.hidden.push_back({entry.path, m_filter.checkouts.tracks(entry.path)});
        return {};
    }

    Result<> addInGit(Entry entry, GitPlace place)
    {
        const auto name = sys::baseName(entry.path);
        const bool isFolder = S_ISDIR(entry.facts.mode);
        // A lock belongs to a git that is running outside the sandbox, and would never be released inside.
        if (name.ends_with(".lock") || m_hiding.isLeftOut(entry.path) || (m_grafts && !m_grafts(entry)))
            return {};
        auto admission = admissionIn(place, name, isFolder);
        if (!admission && place == GitPlace::Top && !isGitLeftover(name))
            admission = namedBySettings(entry);
        const bool hidden = m_hiding.hidesInGit(entry.path, isFolder) ||
                            (place == GitPlace::UsersOwn && m_filter.hidesByName(entry.path, isFolder));
        if ((!admission || hidden) && !m_hiding.revealsInGit(entry.path) &&
            !(isFolder && m_hiding.revealsAnyInGit())) {
            if (hidden || (place == GitPlace::Top && !isGitLeftover(name)))
                m_survey.keptFromGit.push_back(std::move(entry.path));
            return {};
        }

        if (place == GitPlace::AboutObjects && name == "alternates" && mayBorrow(entry.path))
            return {};
        // It is named after its content, and git touches it whenever it reads it.
        if (place == GitPlace::Top && name.starts_with("sharedindex."))
            entry.facts = {.size = entry.facts.size, .inode = entry.facts.inode, .mode = entry.facts.mode};
        const auto [inside, treatment] = admission.value_or(GitAdmission());
        if (S_ISREG(entry.facts.mode))
            entry.facts.treatment =
                treatment == Treatment::Copy && inside != GitPlace::UsersOwn ? Treatment::GitFile : treatment;
        return keep(std::move(entry), inside);
    }

    /// The settings beside a file or folder can make git need it, as `include.path` and `core.hooksPath` do.
    std::optional<GitAdmission> namedBySettings(const Entry& entry) const
    {
        const auto file = Survey::sourceOf(m_project, entry);
        const auto config = sys::parentPath(file) + "/config";
        if (!sys::readFile(config).value_or("").contains(sys::baseName(file)))
            return std::nullopt;
        const auto top = sys::parentPath(sys::parentPath(file));
        for (const auto& [name, value, included] :
             git::readConfig(config).value_or(std::vector<git::Setting>())) {
            const auto from = [&, &path = value](const std::string& folder) {
                return (std::filesystem::path(folder) / path).lexically_normal().string();
            };
            if (name.starts_with("include") && name.ends_with(".path") && from(sys::parentPath(file)) == file)
                return GitAdmission{.treatment = Treatment::GitConfig};
            if ((name == "core.hookspath" || name == "core.attributesfile" || name == "commit.template") &&
                sys::isWithin(from(top), file))
                return GitAdmission{GitPlace::UsersOwn};
        }
        return std::nullopt;
    }

    Result<> keep(Entry entry, GitPlace inside)
    {
        const auto& kept = m_survey.manifest.entries.emplace_back(std::move(entry));
        return S_ISDIR(kept.facts.mode) ? visit(std::string(kept.path), std::string(kept.source), inside)
                                        : Result<>();
    }

    void addRepository(const std::string& path, const git::Folders& folders)
    {
        m_survey.repositories.push_back(
            {path, folders.own, folders.common, revealsGitCryptKey(m_hiding, path)});
    }

    Result<> addDotGit(Entry entry)
    {
        const auto path = entry.path;
        const auto top = sys::parentPath(path);
        if (m_hiding.hidesInGit(path, true) && !m_hiding.revealsAnyInGit()) {
            m_survey.keptFromGit.push_back(path);
            return {};
        }
        const auto folders = git::foldersOnDisk(sys::joinPath(m_project, top));
        if (S_ISDIR(entry.facts.mode)) {
            m_survey.checkouts.push_back({top, path});
            if (folders)
                addRepository(path, *folders);
            return keep(std::move(entry), GitPlace::Top);
        }
        if (folders && tree::isBeneath(folders->own, m_project) && folders->own.contains("/.git/")) {
            m_survey.checkouts.push_back({top, folders->own.substr(m_project.size() + 1)});
            return keep(std::move(entry), GitPlace::Outside);
        }
        if (!folders || !sys::isFolder(folders->common + "/objects"))
            return keep(std::move(entry), GitPlace::Outside);

        // The repository lies elsewhere, so the checkout gets a copy of it as its own ".git".
        m_survey.checkouts.push_back({top, path});
        addRepository(path, *folders);
        m_standalone.insert(m_standalone.end(), {path + "/config", path + "/config.worktree"});
        entry.facts.mode = S_IFDIR | 0755;
        m_survey.manifest.entries.push_back(std::move(entry));
        const auto inside = [start = path.size() + 1](const Entry& each) { return each.path.substr(start); };
        m_grafts = [=](const Entry& each) { return isSharedByWorktrees(inside(each)); };
        if (folders->common != folders->own)
            TRY(visit(path, folders->common, GitPlace::Top));
        m_grafts = [=](const Entry& each) {
            const auto ties = {"commondir", "gitdir", "locked", "modules", "worktrees"};
            return std::ranges::find(ties, inside(each)) == ties.end();
        };
        TRY(visit(path, folders->own, GitPlace::Top));
        m_grafts = nullptr;
        return {};
    }

    /// An export can write a bare repository, and so could name any repository of the user's as its lender.
    static bool mayBorrow(const std::string& path) { return ('/' + path + '/').contains("/.git/"); }

    /// Gives a repository the objects that it borrows, as its own.
    Result<> addBorrowed(std::size_t number)
    {
        constexpr std::size_t mostLenders = 32;
        auto& repository = m_survey.repositories[number];
        std::vector<std::string> folders{sys::realPath(repository.common + "/objects").value_or("")};
        for (std::size_t at = 0; at < std::min(folders.size(), mostLenders); ++at) {
            const auto listed = sys::readFile(folders[at] + "/info/alternates").value_or("");
            for (const auto& line : text::split(listed, '\n')) {
                if (line.starts_with('#'))
                    continue;
                const auto lender = sys::realPath(line.starts_with('/') ? line : folders[at] + '/' + line);
                if (!lender || !mayBorrow(repository.path))
                    m_survey.notices.push_back(
                        text::visible(repository.path) + " borrows objects from " + text::visible(line) +
                        ", which the sandbox cannot see; `git repack -a` gives it its own");
                else if (std::ranges::count(folders, *lender) == 0)
                    folders.push_back(*lender);
            }
        }
        repository.lenders.assign(folders.begin() + 1, folders.end());
        // A repository has room for only one of each of these.
        m_grafts = [](const Entry& each) {
            const auto name = sys::baseName(each.path);
            return name != "info" && !name.starts_with("multi-pack-index") && !name.ends_with(".bitmap");
        };
        for (const auto& lender : repository.lenders) {
            m_survey.notices.push_back(text::visible(repository.path) + " borrows from " +
                                       text::visible(lender) +
                                       ", so all that the packs there hold can be read inside");
            TRY(visit(repository.path + "/objects", lender, GitPlace::Objects));
        }
        m_grafts = nullptr;
        return {};
    }

    void treatAs(const std::string& path, Treatment treatment)
    {
        auto& entries = m_survey.manifest.entries;
        if (const auto* entry = m_survey.manifest.find(path); entry && S_ISREG(entry->facts.mode))
            entries[entry - entries.data()].facts.treatment = treatment;
    }

    const std::string& m_project;
    FileFilter& m_filter;
    const Hiding& m_hiding;
    const std::function<bool()>& m_goOn;
    const std::int64_t m_start = tree::fileClock();
    sys::UniqueFd m_root;
    Survey m_survey;
    std::vector<std::string> m_standalone;
    /// While a repository from elsewhere is added: which of its entries are.
    std::function<bool(const Entry&)> m_grafts;
};

} // namespace

std::string Survey::sourceOf(const std::string& project, const Entry& entry)
{
    return entry.source.empty() ? sys::joinPath(project, entry.path) : entry.source;
}

std::string Survey::read(const std::string& project, const std::string& path) const
{
    const auto* entry = manifest.find(path);
    if (!entry || !S_ISREG(entry->facts.mode))
        return {};
    if (entry->facts.treatment == Treatment::Given)
        return given.at(path);
    return sys::readFile(sourceOf(project, *entry), 1 << 30).value_or("");
}

std::span<const Entry> Survey::beneath(const std::string& folder) const
{
    const auto& entries = manifest.entries;
    const auto first = std::ranges::upper_bound(entries, folder, tree::PathOrder(), &Entry::path);
    return {first, std::partition_point(first, entries.end(), [&](const Entry& entry) {
                return tree::isBeneath(entry.path, folder);
            })};
}

void Survey::give(const std::string& path, std::string content)
{
    auto& entries = manifest.entries;
    auto entry = std::ranges::lower_bound(entries, path, tree::PathOrder(), &Entry::path);
    if (entry == entries.end() || entry->path != path)
        entry = entries.insert(entry, {path, {.mode = S_IFREG | 0644}});
    // No stat data vouches for the content, so its hash stands in for the inode.
    entry->facts = {.size = content.size(),
                    .inode = std::hash<std::string>()(content),
                    .mtime = entry->facts.mtime,
                    .mode = entry->facts.mode,
                    .treatment = Treatment::Given};
    given[path] = std::move(content);
}

void Survey::drop(const std::set<std::string>& paths)
{
    if (!paths.empty())
        std::erase_if(manifest.entries, [&](const Entry& entry) { return paths.contains(entry.path); });
}

Result<Survey> survey(const std::string& project, const Options& options, const std::string& memory,
                      const std::function<bool()>& goOn)
{
    FileFilter fileFilter(project, options);
    auto found = TRY(Surveyor(fileFilter, goOn).run());
    TRY(sys::makeFolders(memory));
    TRY(filterSecretFiles(found, fileFilter, options.environment, memory, goOn));
    TRY(auditRepositories(found, fileFilter, options, memory));
    return found;
}

} // namespace paddock::workspace
