#include "core/files/review/trees.h"

#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/files/git/jobs.h"
#include "core/files/git/users_settings.h"
#include "core/files/review/branches.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <utility>

namespace paddock::review {
namespace {

/// Whether the agent made a linked worktree here. Its files are a second copy of the project's, and its work
/// is reviewed by itself. The repository has to know of it, or a mere ".git" could pass any folder off as
/// one.
bool isNewWorktree(Trees& trees, const std::string& folder)
{
    const auto namedBy = [&](const std::string& file, std::string_view prefix) {
        const auto node = trees.orEmpty(trees.sandbox.find(file));
        const auto content = S_ISREG(node.mode) ? trees.orEmpty(trees.sandbox.read(file, node, 8192)) : "";
        if (content.empty() || !content.starts_with(prefix))
            return std::string();
        const auto& project = trees.context.workspace.project;
        const auto target = (std::filesystem::path(project) / sys::parentPath(file) /
                             text::trim(std::string_view(content).substr(prefix.size())))
                                .lexically_normal()
                                .string();
        const auto inside = tree::isBeneath(target, project) ? target.substr(project.size() + 1) : "";
        return tree::isPlainPath(inside) ? inside : std::string();
    };
    const auto gitFolder = namedBy(folder + "/.git", "gitdir: ");
    return sys::baseName(sys::parentPath(gitFolder)) == "worktrees" &&
           namedBy(gitFolder + "/gitdir", "") == folder + "/.git" &&
           !trees.orEmpty(trees.branchBaseline(folder)).isFolder();
}

/// Whether the agent made a folder here that has git ignore all of it, as tools do with their output. One
/// that had files before stays under the baseline's rules.
bool isNewOutput(Trees& trees, const std::string& folder)
{
    const auto path = folder + "/.gitignore";
    const auto node = trees.orEmpty(trees.sandbox.find(path));
    if (!S_ISREG(node.mode) || node.layer > 0)
        return false;
    const auto rules = trees.orEmpty(trees.sandbox.read(path, node, 8192));
    if (!rules.contains('*'))
        return false;
    // Remembered, since the review is polled.
    const auto [known, isNew] = trees.context.ignored.try_emplace('\0' + rules);
    if (isNew)
        known->second = trees.orEmpty(trees.worker.ask(jobs::IgnoresAll{rules}));
    if (!known->second)
        return false;
    const auto baseline = trees.orEmpty(trees.branchBaseline(folder));
    return !baseline.exists() || (baseline.isFolder() && trees.movedNames(folder).empty() &&
                                  trees.orEmpty(trees.base.names(folder)).empty());
}

Result<Version> reviewedIn(tree::Tree& tree, const std::string& path)
{
    auto version = TRY(Version::in(tree, path));
    if (!version.hasContent() && !version.isFolder())
        version.mode = version.size = 0;
    return version;
}

} // namespace

Trees::Trees(Context& ofContext, tree::Tree sandboxTree, tree::Tree baseTree)
    : context(ofContext), toward(context.ledger.destination.empty() ? Toward::Checkout : Toward::Branch),
      sandbox(std::move(sandboxTree)), base(std::move(baseTree)),
      writtenLayers(context.piecesLayers + context.workspace.laidOver.size()),
      contents(context.blobs, context.hashes), hiding(context.workspace.project, context.workspace.options),
      gitVariables(workspace::gitVariablesOf(context.workspace.project, context.workspace.options.home,
                                             context.workspace.options.environment))
{}

Trees::~Trees()
{
    if (context.blobs.hasNew())
        context.tidy();
}

bool Trees::isTrouble(const Error& error)
{
    if (error.code() == Error::Code::Cancelled)
        return true;
    return error.code() == Error::Code::System && error.errnum() != EACCES && error.errnum() != EISDIR &&
           !tree::isAbsence(error);
}

Result<> Trees::judged()
{
    if (const auto answered = m_ignoring ? m_ignoring->answered() : Result<>(); !answered && !m_trouble)
        m_trouble = answered.error();
    if (const auto answered = worker.answered(); !answered && !m_trouble)
        m_trouble = answered.error();
    if (!m_trouble)
        return {};
    context.ignored.clear();
    context.renamesKey.clear();
    return fail(*m_trouble);
}

Result<std::unique_ptr<Trees>> Trees::take(Context& context)
{
    TRY(context.prepare());
    auto layers = context.workspace.lower;
    auto base = TRY(tree::Tree::ofLayers(layers, context.locked.get()));
    layers.insert(layers.begin(), context.workspace.upper);
    auto sandbox = TRY(tree::Tree::ofLayers(layers, context.locked.get()));
    return std::make_unique<Trees>(context, std::move(sandbox), std::move(base));
}

Result<Version> Trees::current(const std::string& path)
{
    return reviewedIn(sandbox, path);
}

Result<Version> Trees::baseline(const std::string& path)
{
    return toward == Toward::Branch ? branchBaseline(path) : ancestor(path);
}

Result<Version> Trees::branchBaseline(const std::string& path)
{
    const auto& moved = context.ledger.baselines;
    const auto found = moved.find(path);
    return found == moved.end() ? reviewedIn(base, path) : Version::of(found->second.state);
}

std::vector<std::string> Trees::movedNames(const std::string& folder) const
{
    const auto& moved = context.ledger.baselines;
    const auto start = folder.empty() ? 0 : folder.size() + 1;
    std::vector<std::string> names;
    for (auto next = moved.upper_bound(folder);
         next != moved.end() && tree::isBeneath(next->first, folder);) {
        const auto child = next->first.substr(0, next->first.find('/', start));
        names.push_back(child.substr(start));
        // The first path past everything beneath the child.
        next = moved.lower_bound(child + '\x01');
    }
    return names;
}

Result<Version> Trees::ancestor(const std::string& path)
{
    const auto found = context.ledger.baselines.find(path);
    if (found == context.ledger.baselines.end() || !found->second.ancestor)
        return branchBaseline(path);
    if (!project())
        return Version::of(*found->second.ancestor);
    if (!m_ancestors.contains(path))
        m_ancestors.emplace(path, TRY(lastMerged(*this, path, found->second)));
    return m_ancestors.at(path);
}

Result<tree::Tree*> Trees::frozen()
{
    if (!m_frozen) {
        auto layers = context.workspace.lower;
        for (const auto& layer : context.workspace.laidOver)
            std::erase(layers, layer);
        m_frozen = TRY(tree::Tree::ofLayers(layers, context.locked.get()));
    }
    return &*m_frozen;
}

Result<tree::Tree*> Trees::project()
{
    const auto& path = context.workspace.project;
    if (!m_project && !sys::isFolder(path))
        return fail(Error::Code::NotFound,
                    "the project's folder " + path + " is gone; export as a patch instead");
    if (!m_project)
        m_project = TRY(tree::Tree::ofFolder(path, context.locked.get()));
    return &*m_project;
}

workspace::Ignoring::Hostile Trees::hostileFiles()
{
    return {&worker, [this](const std::string& path) {
                if (writtenLayers == 0)
                    return false;
                const auto node = base.find(path);
                return !node || (node->mode != 0 && std::cmp_less(node->layer, writtenLayers));
            }};
}

workspace::Ignoring& Trees::ignoring()
{
    if (!m_ignoring) {
        m_ignoring.emplace(
            context.workspace.project, gitVariables,
            [this](const std::string& path) {
                const auto version = orEmpty(branchBaseline(path));
                if (!version.isFile())
                    return std::string();
                return orEmpty(version.tree ? base.read(path, version.node, 1 << 30)
                                            : contents.read(version));
            },
            hostileFiles());
    }
    return *m_ignoring;
}

bool Trees::isIgnored(const std::string& path, bool isFolder)
{
    if (context.ignoresNothing)
        return false;
    if ((isFolder && isNewWorktree(*this, path)) || liesInNewOutput(isFolder ? path : sys::parentPath(path)))
        return true;
    // An answer is remembered for as long as the user's rules stay the same.
    if (m_rulesStamp.empty()) {
        const auto settings = orEmpty(git::UsersSettings::in(context.workspace.project, gitVariables));
        m_rulesStamp = std::to_string(settings ? settings->stamp : 0) + ' ';
    }
    const auto [known, isNew] = context.ignored.try_emplace(m_rulesStamp + path + (isFolder ? "/" : ""));
    if (isNew)
        known->second = ignoring().isIgnored(path, isFolder);
    return known->second;
}

bool Trees::liesInNewOutput(std::string folder)
{
    std::vector<std::string> unknown;
    for (; !folder.empty() && !m_inNewOutput.contains(folder); folder = sys::parentPath(folder))
        unknown.push_back(folder);
    bool lies = !folder.empty() && m_inNewOutput.at(folder);
    for (const auto& next : std::views::reverse(unknown))
        m_inNewOutput[next] = lies = lies || isNewOutput(*this, next);
    return lies;
}

bool Trees::isCheckout(const std::string& folder)
{
    const auto [known, isNew] = m_checkouts.try_emplace(folder);
    if (auto* files = isNew ? orEmpty(project()) : nullptr) {
        const auto dotGit = sys::joinPath(folder, ".git");
        const auto node = orEmpty(files->find(dotGit));
        const auto whole = sys::joinPath(context.workspace.project, dotGit);
        known->second = S_ISREG(node.mode)
                            ? orEmpty(files->read(dotGit, node, 8192)).starts_with("gitdir: ")
                            : node.mode && orEmpty(sys::statAt(AT_FDCWD, whole + "/HEAD")).st_mode;
    }
    return known->second;
}

bool Trees::isHidden(const std::string& path) const
{
    return std::ranges::any_of(context.workspace.hidden,
                               [&](const auto& file) { return sys::isWithin(path, file.path); });
}

bool Trees::isSealed(const std::string& path)
{
    for (std::size_t at = 0; at < path.size(); at = std::min(path.find('/', at), path.size()) + 1)
        if (git::isDotGit(std::string_view(path).substr(at, path.find('/', at) - at)))
            return true;
    if (!m_gitFolder) {
        // ".git" may be a file or a link that names a folder of the project, such as ".bare".
        const auto& top = context.workspace.project;
        auto target = sys::isFolder(top + "/.git") ? "" : orEmpty(sys::readFile(top + "/.git", 8192));
        target = target.starts_with("gitdir: ") ? target.substr(8, target.find_first_of("\r\n") - 8) : ".git";
        target = orEmpty(sys::realPath(std::filesystem::path(top) / target));
        m_gitFolder = tree::isBeneath(target, top) ? target.substr(top.size() + 1) : "";
    }
    return hiding.isLeftOut(path) || (!m_gitFolder->empty() && sys::isWithin(path, *m_gitFolder));
}

} // namespace paddock::review
