#include "core/files/workspace/from_commit.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/command.h"
#include "core/files/git/index.h"
#include "core/files/git/users_settings.h"
#include "core/files/tree/copy.h"
#include "core/files/tree/tree.h"
#include "core/files/workspace/detaching.h"
#include "core/files/workspace/encrypted.h"

#include <algorithm>
#include <set>

namespace paddock::workspace {
namespace {

constexpr std::uint32_t submoduleMode = 0160000;
constexpr std::uint16_t assumeUnchangedBit = 0x8000;
constexpr std::size_t mostPathsInCommand = 200;

/// The files that a checkout has, which is all of them unless it is sparse.
class SparseCone {
public:
    static Result<SparseCone> of(const git::Command& git, const git::UsersSettings& settings)
    {
        SparseCone cone;
        if (!settings.isOn("core.sparsecheckout"))
            return cone;
        const auto file =
            TRY(git.word({"rev-parse", "--path-format=absolute", "--git-path", "info/sparse-checkout"}));
        if (sys::exists(file))
            cone.m_patterns.emplace().addFile(TRY(sys::readFile(file)));
        return cone;
    }

    bool holds(const std::string& path) const
    {
        for (auto above = path; m_patterns && !above.empty(); above = sys::parentPath(above))
            if (const auto word = m_patterns->match(above, above != path))
                return *word;
        return !m_patterns;
    }

private:
    std::optional<git::Patterns> m_patterns;
};

Result<std::shared_ptr<const git::UsersSettings>> settingsFor(const std::string& project,
                                                              const Options& options)
{
    return git::UsersSettings::in(project, git::settingsVariables(options.environment, project));
}

/// The paths where the project's files may differ from the commit's.
Result<std::set<std::string>> pathsThatDiffer(const git::Command& git, const std::string& commit,
                                              tree::Tree& below)
{
    std::set<std::string> paths;
    const auto changed = TRY(git.run({"diff-index", "-z", "--name-only", "--no-renames", commit}));
    for (auto& path :
         text::split(changed + TRY(git.run({"ls-files", "-z", "-o", "--exclude-standard"})), '\0'))
        paths.insert(path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
    // Git overlooks an edit of a file that is assumed unchanged or skipped.
    for (const auto& line : text::split(TRY(git.run({"ls-files", "-z", "-v"})), '\0'))
        if (line[0] != 'H' && (line[0] != 'S' || TRY(below.find(line.substr(2))).mode))
            paths.insert(line.substr(2));
    return paths;
}

/// A partial clone fetches what a checkout needs. That has to be before the project is frozen, since git
/// inside cannot.
Result<> fetchFilesOf(const git::Command& git, const git::UsersSettings& settings, const std::string& commit)
{
    const auto isPromise = [](const git::UsersSettings::Entry& entry) {
        return entry.name == "extensions.partialclone" || entry.name.ends_with(".promisor");
    };
    if (std::ranges::none_of(settings.entries, isPromise))
        return {};
    const auto cone = TRY(SparseCone::of(git, settings));
    auto paths = text::split(TRY(git.run({"diff-index", "-z", "--name-only", "--no-renames", commit})), '\0');
    std::erase_if(paths, [&](const std::string& path) { return !cone.holds(path); });
    const auto emptyTree = TRY(git.word({"hash-object", "-t", "tree", "--stdin"}));
    for (std::size_t at = 0; at < paths.size();) {
        // Counting lines makes git ask for all the files at once.
        std::vector<std::string> arguments{"diff-tree", "-r", "--shortstat", emptyTree, commit, "--"};
        for (const auto end = std::min(paths.size(), at + mostPathsInCommand); at < end; ++at)
            arguments.push_back(paths[at]);
        if (const auto fetched = git.with("GIT_LITERAL_PATHSPECS", "1").run(arguments); !fetched)
            return fail(fetched.error().during("fetching the files of", commit.substr(0, 12)));
    }
    return {};
}

/// Makes the folders above `path` in the layer, with the modes that they have below.
Result<> layParents(const std::string& layer, tree::Tree& below, const std::string& path)
{
    for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
        const auto mode = TRY(below.find(path.substr(0, slash))).mode;
        const auto folder = sys::joinPath(layer, path.substr(0, slash));
        if (::mkdir(folder.c_str(), 0700) == 0)
            TRY(check(::chmod(folder.c_str(), S_ISDIR(mode) ? (mode & 0777) | 0700 : 0755), "making",
                      folder));
    }
    return {};
}

Result<> layRemoval(const std::string& layer, tree::Tree& below, const std::string& path)
{
    // The commit may have a file or a link where the project has a folder above.
    for (auto above = sys::parentPath(path); !above.empty(); above = sys::parentPath(above))
        if (const auto status = sys::statAt(AT_FDCWD, sys::joinPath(layer, above));
            status && !S_ISDIR(status->st_mode))
            return {};
    if (sys::statAt(AT_FDCWD, sys::joinPath(layer, path)) || !TRY(below.find(path)).mode)
        return {};
    TRY(layParents(layer, below, path));
    return tree::makeWhiteout(AT_FDCWD, sys::joinPath(layer, path));
}

} // namespace

Result<std::string> findCommit(const std::string& project, const Options& options)
{
    const auto git = TRY(git::Command::in(project, options.environment));
    auto commit = git.commitOf(options.from);
    if (commit.empty()) {
        const bool shallow = git.word({"rev-parse", "--is-shallow-repository"}).value_or("") == "true";
        return fail(Error::Code::Invalid,
                    "'" + text::visible(options.from) + "' is not a commit of this project" +
                        (shallow ? ", which is a shallow clone; `git fetch --unshallow` gets the rest" : ""));
    }
    TRY(fetchFilesOf(git, *TRY(settingsFor(project, options)), commit));
    return commit;
}

Result<> layCommit(const Workspace& workspace)
{
    const auto& commit = workspace.options.from;
    const auto& layer = workspace.lower.front();
    auto below = TRY(tree::Tree::ofLayers({workspace.lower.begin() + 1, workspace.lower.end()}, nullptr));
    const auto git = TRY(git::Command::in(workspace.project, workspace.options.environment));
    const auto cone = TRY(SparseCone::of(git, *TRY(settingsFor(workspace.project, workspace.options))));
    const auto differing = TRY(pathsThatDiffer(git, commit, below));

    // Starting from the base's index keeps the stat data of the files that stay.
    const auto indexFile = layer + "/.git/index";
    const auto ours = TRY(withoutDecryption(git, workspace)).with("GIT_INDEX_FILE", indexFile);
    TRY(sys::makeFolders(layer + "/.git", 0755));
    if (const auto bytes = below.readIfFile(".git/index", 1 << 30); !bytes.empty())
        TRY(sys::writeFileAt(AT_FDCWD, indexFile, bytes));
    TRY(ours.run({"-c", "index.sparse=false", "read-tree", "--reset", "-i", commit}));
    TRY(layDetachedHead(layer, below, git, commit));
    auto index = git::Index::parse(TRY(sys::readFile(indexFile, 1 << 30)));
    if (!index)
        return fail(Error::Code::Unsupported, "this git writes an index that Paddock cannot read");

    const Hiding hiding(workspace.project, workspace.options);
    std::vector<std::string> written;
    std::vector<std::string> outside;
    for (auto& entry : index->entries) {
        if (!cone.holds(entry.path)) {
            entry.skipWorktree();
            if (entry.mode != submoduleMode)
                outside.push_back(entry.path);
            continue;
        }
        if (entry.mode == submoduleMode || !differing.contains(entry.path))
            continue;
        entry.flags &= ~assumeUnchangedBit;
        entry.extendedFlags = 0;
        entry.mtime = entry.ctime = entry.size = 0;
        if (hiding.judge(entry.path, false) == Hiding::Verdict::Hidden || hiding.isLeftOut(entry.path)) {
            entry.skipWorktree();
        } else {
            TRY(layParents(layer, below, entry.path));
            written.push_back(entry.path);
        }
    }
    TRY(sys::writeFileAt(AT_FDCWD, indexFile, index->serialise()));
    TRY(ours.run({"checkout-index", "-z", "--stdin", "--prefix=" + layer + '/'}, git::nulSeparated(written)));
    for (const auto& path : written) {
        // Git went by the daemon's umask.
        const auto file = sys::joinPath(layer, path);
        if (const auto mode = TRY(sys::statAt(AT_FDCWD, file)).st_mode; S_ISREG(mode))
            TRY(check(::chmod(file.c_str(), mode & S_IXUSR ? 0755 : 0644), "checking out", path));
    }

    for (const auto& path : outside)
        TRY(layRemoval(layer, below, path));
    for (auto path : differing) {
        if (index->tracks(path))
            continue;
        while (path.contains('/') && !index->tracks(sys::parentPath(path)))
            path = sys::parentPath(path);
        TRY(layRemoval(layer, below, path));
    }
    return {};
}

} // namespace paddock::workspace
