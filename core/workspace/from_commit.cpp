#include "core/workspace/from_commit.h"

#include "core/git/command.h"
#include "core/git/index.h"
#include "core/text/bytes.h"
#include "core/text/words.h"
#include "core/tree/copy.h"
#include "core/tree/tree.h"
#include "core/workspace/hiding.h"

#include <algorithm>
#include <set>

namespace paddock::workspace {
namespace {

constexpr std::uint32_t submoduleMode = 0160000;

/// The paths where the project's files may differ from the commit's.
Result<std::set<std::string>> pathsThatDiffer(const git::Command& git, const std::string& commit)
{
    std::set<std::string> paths;
    const auto changed = TRY(git.run({"diff-index", "-z", "--name-only", "--no-renames", commit}));
    for (auto& path :
         text::split(changed + TRY(git.run({"ls-files", "-z", "-o", "--exclude-standard"})), '\0'))
        paths.insert(path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
    return paths;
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

} // namespace

Result<std::string> findCommit(const std::string& project, const Options& options)
{
    auto commit = TRY(git::Command::in(project, options.environment)).commitOf(options.from);
    if (commit.empty())
        return fail(Error::Code::Invalid,
                    "'" + text::visible(options.from) + "' is not a commit of this project");
    return commit;
}

Result<> layCommit(const Workspace& workspace)
{
    const auto& commit = workspace.options.from;
    const auto& layer = workspace.lower.front();
    auto below = TRY(tree::Tree::ofLayers({workspace.lower.begin() + 1, workspace.lower.end()}, nullptr));
    const auto git = TRY(git::Command::in(workspace.project, workspace.options.environment));
    const auto differing = TRY(pathsThatDiffer(git, commit));

    // Starting from the base's index keeps the stat data of the files that stay.
    const auto indexFile = layer + "/.git/index";
    const auto ours = git.with("GIT_INDEX_FILE", indexFile);
    TRY(sys::makeFolders(layer + "/.git", 0755));
    if (const auto bytes = below.readIfFile(".git/index", 1 << 30); !bytes.empty())
        TRY(sys::writeFileAt(AT_FDCWD, indexFile, bytes));
    TRY(ours.run({"read-tree", "--reset", "-i", commit}));
    TRY(sys::writeFileAt(AT_FDCWD, layer + "/.git/HEAD", commit + '\n'));
    auto index = git::Index::parse(TRY(sys::readFile(indexFile, 1 << 30)));
    if (!index)
        return fail(Error::Code::Unsupported, "this git writes an index that Paddock cannot read");

    const Hiding hiding(workspace.project, workspace.options);
    std::vector<std::string> written;
    for (auto& entry : index->entries) {
        if (entry.mode == submoduleMode || !differing.contains(entry.path))
            continue;
        if (hiding.judge(entry.path, false) == Hiding::Verdict::Hidden || hiding.isLeftOut(entry.path)) {
            entry.skipWorktree();
        } else {
            TRY(layParents(layer, below, entry.path));
            written.push_back(entry.path);
        }
    }
    TRY(ours.run({"checkout-index", "-z", "--stdin", "--prefix=" + layer + '/'}, git::nulSeparated(written)));
    TRY(sys::writeFileAt(AT_FDCWD, indexFile, index->serialise()));
    for (const auto& path : written) {
        // Git went by the daemon's umask.
        const auto file = sys::joinPath(layer, path);
        if (const auto mode = TRY(sys::statAt(AT_FDCWD, file)).st_mode; S_ISREG(mode))
            TRY(check(::chmod(file.c_str(), mode & S_IXUSR ? 0755 : 0644), "checking out", path));
    }

    for (auto path : differing) {
        if (index->tracks(path))
            continue;
        while (path.contains('/') && !index->tracks(sys::parentPath(path)))
            path = sys::parentPath(path);
        // The commit may have a file or a link where the project has the folder above.
        const auto parent = sys::statAt(AT_FDCWD, sys::joinPath(layer, sys::parentPath(path)));
        if ((parent && !S_ISDIR(parent->st_mode)) || sys::statAt(AT_FDCWD, sys::joinPath(layer, path)))
            continue;
        TRY(layParents(layer, below, path));
        TRY(tree::makeWhiteout(AT_FDCWD, sys::joinPath(layer, path)));
    }
    return {};
}

} // namespace paddock::workspace
