#include "core/files/workspace/workspaces.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/users_settings.h"
#include "core/files/tree/layer_copy.h"
#include "core/files/tree/tree.h"
#include "core/files/workspace/bases.h"
#include "core/files/workspace/from_commit.h"
#include "core/files/workspace/metadata.h"
#include "core/files/workspace/revealing.h"
#include "core/files/workspace/siblings.h"

#include <algorithm>
#include <cstdio>

namespace paddock::workspace {
namespace {

/// The commit may track a file that is hidden today. The user's own stays hidden, and so safe from an export.
Result<> startFromCommit(Workspace& workspace)
{
    TRY(layCommit(workspace));
    std::vector<std::string> laid;
    for (const auto& file : workspace.hidden)
        if (const auto status = sys::statAt(AT_FDCWD, sys::joinPath(workspace.lower.front(), file.path));
            status && S_ISREG(status->st_mode))
            laid.push_back(file.path);
    if (laid.empty())
        return {};
    auto absent = workspace.hidden;
    forgetHidden(absent, workspace.notices, laid);
    workspace.notices.push_back("Readable in the sandbox as that commit has them: " +
                                text::visible(text::join(laid, ", ")));
    return {};
}

/// How many siblings the workspace in this folder has, whole or not.
std::size_t countSiblings(const std::string& folder)
{
    std::size_t count = 0;
    while (sys::exists(siblingId(folder, count)))
        ++count;
    return count;
}

Result<std::vector<sys::FolderEntry>> entriesOf(const std::string& folder)
{
    if (!sys::exists(folder))
        return std::vector<sys::FolderEntry>();
    return sys::listFolder(TRY(sys::openFolder(folder)).get());
}

} // namespace

Workspaces::Workspaces(std::string root)
    : m_root(std::move(root)), m_bases(std::make_unique<Bases>(m_root + "/bases"))
{}

Workspaces::~Workspaces() = default;

Bases& Workspaces::bases()
{
    std::call_once(m_counted, [&] {
        std::vector<std::string> used;
        const auto entries = entriesOf(m_root + "/sandboxes");
        // While any metadata is unreadable, no layer is known to be unused.
        bool complete = entries.has_value();
        const auto count = [&](const std::string& folder) {
            if (const auto metadata = loadMetadata(folder))
                used.insert(used.end(), metadata->layers.begin(), metadata->layers.end());
            else
                complete = false;
        };
        for (const auto& entry : entries.value_or(std::vector<sys::FolderEntry>())) {
            const auto folder = m_root + "/sandboxes/" + entry.name;
            count(folder);
            for (auto left = countSiblings(folder); left > 0; --left)
                count(siblingId(folder, left - 1));
        }
        m_bases->adopt(used, complete);
    });
    return *m_bases;
}

Result<std::string> Workspaces::folderOf(const std::string& id) const
{
    if (!tree::isPlainPath(id) || (id.contains('/') && placeOfSibling({.id = id, .folder = id}).empty()))
        return fail(Error::Code::Invalid, "a workspace's id must be a file name");
    return m_root + "/sandboxes/" + id;
}

Result<Workspace> Workspaces::create(const std::string& id, const std::string& project,
                                     const Options& options, const OnProgress& onProgress)
{
    Workspace workspace{.id = id, .project = project, .options = options, .frozenAt = tree::fileClock()};
    workspace.folder = TRY(folderOf(id));
    auto& shared = bases();
    if (sys::exists(workspace.folder))
        return fail(Error::Code::Exists, "the workspace " + id + " exists already");
    TRY(sys::makeFolders(workspace.folder));

    std::vector<std::string> layers;
    if (const auto filled = fill(workspace, layers, onProgress); !filled) {
        ignore(sys::removeTree(workspace.folder));
        ignore(shared.release(layers));
        return fail(filled.error());
    }
    return workspace;
}

Result<> Workspaces::fill(Workspace& workspace, std::vector<std::string>& layers,
                          const OnProgress& onProgress)
{
    auto& options = workspace.options;
    const auto root = TRY(sys::realPath(m_root));
    options.leaveOut.push_back(root);
    if (!options.from.empty() && options.mode == Mode::Empty)
        return fail(Error::Code::Invalid, "an empty workspace cannot start from a commit");
    if (!options.from.empty())
        options.from = TRY(findCommit(workspace.project, options));
    mode_t mode = 0755;
    if (options.mode == Mode::Copy) {
        if (std::ranges::any_of(options.leaveOut,
                                [&](const auto& own) { return own == workspace.project; }) ||
            sys::isWithin(workspace.project, root + "/bases"))
            return fail(Error::Code::Invalid,
                        workspace.project + " holds Paddock's own files; choose another folder");
        mode = TRY(sys::statAt(AT_FDCWD, workspace.project)).st_mode;
        auto base = TRY(m_bases->freeze(workspace.project, options, onProgress));
        layers = std::move(base.layers);
        workspace.hidden = std::move(base.hidden);
        workspace.notices = std::move(base.notices);
    }
    locate(workspace, layers, m_root);
    if (layers.empty())
        TRY(sys::makeFolders(workspace.lower.front(), 0755));
    else if (!options.from.empty())
        TRY(startFromCommit(workspace));
    options.environment = git::settingsVariables(options.environment, workspace.project);
    if (const auto layOver = std::exchange(options.layOver, {})) {
        workspace.laidOver = TRY(layOver(workspace.lower));
        locate(workspace, layers, m_root);
    }

    // The project's folder inside has the upper layer's mode.
    TRY(sys::makeFolders(workspace.upper));
    TRY(check(::chmod(workspace.upper.c_str(), (mode & 0777) | 0700), "making", workspace.upper));
    TRY(sys::makeFolders(workspace.work));
    return saveMetadata(workspace.folder, {workspace, layers});
}

Result<Workspace> Workspaces::createLike(const std::string& id, const std::string& source,
                                         const std::function<Result<>(const Workspace&)>& prepare)
{
    const auto original = TRY(folderOf(source));
    auto metadata = TRY(loadMetadata(original));
    auto& workspace = metadata.workspace;
    workspace.id = id;
    workspace.folder = TRY(folderOf(id));
    if (sys::exists(workspace.folder))
        return fail(Error::Code::Exists, "the workspace " + id + " exists already");
    if (!bases().share(metadata.layers))
        return fail(Error::Code::State, "the sandbox to start from has been removed");
    locate(workspace, metadata.layers, m_root);

    const auto made = [&]() -> Result<> {
        TRY(sys::makeFolders(workspace.work));
        TRY(sys::makeFolders(workspace.upper));
        const auto mode = TRY(sys::statAt(AT_FDCWD, original + "/upper")).st_mode;
        TRY(check(::chmod(workspace.upper.c_str(), (mode & 0777) | 0700), "making", workspace.upper));
        if (sys::exists(original + ownLayer))
            TRY(tree::copyLayer(original + ownLayer, workspace.folder + ownLayer, nullptr));
        for (std::size_t number = 0; number < countSiblings(original); ++number)
            TRY(createLike(siblingId(id, number), siblingId(source, number)));
        if (prepare)
            TRY(prepare(workspace));
        return saveMetadata(workspace.folder, metadata);
    }();
    if (made)
        return workspace;
    for (auto left = countSiblings(workspace.folder); left > 0; --left)
        ignore(remove(siblingId(id, left - 1)));
    ignore(sys::removeTree(workspace.folder));
    ignore(m_bases->release(metadata.layers));
    return fail(made.error());
}

Result<Workspace> Workspaces::open(const std::string& id) const
{
    const auto folder = TRY(folderOf(id));
    if (!sys::exists(folder))
        return fail(Error::Code::NotFound, "the files of this sandbox are gone from " + folder);
    auto metadata = TRY(loadMetadata(folder));
    metadata.workspace.id = id;
    metadata.workspace.folder = folder;
    locate(metadata.workspace, metadata.layers, m_root);
    return std::move(metadata.workspace);
}

Result<> Workspaces::remove(const std::string& id)
{
    const auto folder = TRY(folderOf(id));
    auto& shared = bases();
    for (auto left = countSiblings(folder); left > 0; --left)
        TRY(remove(siblingId(id, left - 1)));
    const auto metadata = loadMetadata(folder);
    // The metadata goes last, so that a removal that failed can be tried again.
    for (const auto& entry : TRY(entriesOf(folder)))
        if (entry.name != "workspace.json")
            TRY(sys::removeTree(sys::joinPath(folder, entry.name)));
    TRY(sys::removeTree(folder));
    return metadata ? shared.release(metadata->layers) : Result<>();
}

Result<> Workspaces::dropCaches(const std::string& project)
{
    return bases().dropUnused(project);
}

std::vector<SharedLayer> Workspaces::layers()
{
    return bases().list();
}

Result<std::vector<std::string>> Workspaces::list() const
{
    std::vector<std::string> ids;
    for (auto& entry : TRY(entriesOf(m_root + "/sandboxes")))
        ids.push_back(std::move(entry.name));
    return ids;
}

Result<> Workspaces::recover(const std::vector<std::string>& keep)
{
    Result<> outcome;
    for (const auto& entry : TRY(entriesOf(m_root + "/sandboxes")))
        if (std::ranges::find(keep, entry.name) == keep.end())
            if (auto removed = sys::removeTree(m_root + "/sandboxes/" + entry.name); !removed)
                outcome = std::move(removed);
    bases();
    return outcome;
}

} // namespace paddock::workspace
