#include "core/files/review/start_commit.h"

namespace paddock::review {
namespace {

Result<> copyRefs(tree::Tree& frozen, const std::string& from, const std::string& to)
{
    const auto node = TRY(frozen.find(from));
    if (S_ISDIR(node.mode)) {
        for (const auto& name : TRY(frozen.names(from)))
            TRY(copyRefs(frozen, sys::joinPath(from, name), sys::joinPath(to, name)));
    } else if (S_ISREG(node.mode) || S_ISLNK(node.mode)) {
        // A link is the old form of a symbolic ref.
        const auto content = TRY(frozen.read(from, node, 1 << 30));
        TRY(sys::makeFolders(sys::parentPath(to)));
        TRY(sys::writeFileAt(AT_FDCWD, to, S_ISLNK(node.mode) ? "ref: " + content : content));
    }
    return {};
}

/// Makes `scratch` a repository with nothing but the frozen refs, and asks git for its HEAD.
Result<std::string> frozenHead(Trees& trees, const git::Folders& folders, const git::Command& git,
                               const std::string& scratch)
{
    // Not the layers that set-up or the search for work wrote, since a sandbox ran those.
    const auto& workspace = trees.context.workspace;
    auto frozen = TRY(tree::Tree::ofLayers(
        {workspace.lower.begin() + static_cast<std::ptrdiff_t>(trees.writtenLayers), workspace.lower.end()},
        nullptr));
    const auto own = folders.own == folders.common ? scratch : scratch + "/worktrees/own";
    TRY(sys::removeTree(scratch));
    for (const auto& folder : {scratch + "/objects", scratch + "/refs", own})
        TRY(sys::makeFolders(folder));
    for (const char* name : {"/packed-refs", "/refs/heads", "/reftable"})
        TRY(copyRefs(frozen, folders.common + name, scratch + name));
    TRY(copyRefs(frozen, folders.own + "/HEAD", own + "/HEAD"));
    if (own != scratch) {
        TRY(copyRefs(frozen, folders.own + "/reftable", own + "/reftable"));
        TRY(sys::writeFileAt(AT_FDCWD, own + "/commondir", "../..\n"));
    }
    if (!sys::exists(own + "/HEAD"))
        return std::string();

    const auto format = TRY(git.word({"rev-parse", "--show-object-format"}));
    TRY(sys::writeFileAt(AT_FDCWD, scratch + "/config",
                         "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = " + format +
                             (sys::exists(scratch + "/reftable") ? "\nrefStorage = reftable\n" : "\n")));
    // With no commit yet this prints nothing, where --verify would fail as for any other reason.
    auto head = TRY(git.at(scratch).with("GIT_DIR", own).word({"rev-parse", "--revs-only", "HEAD"}));
    return git::isObjectName(head) ? head : "";
}

} // namespace

Result<std::string> startCommit(Trees& trees, const std::string& checkout, const git::Command& git)
{
    const auto& context = trees.context;
    if (const auto updated = context.ledger.heads.find(checkout); updated != context.ledger.heads.end())
        return updated->second;
    if (checkout.empty() && git::isObjectName(context.workspace.options.from))
        return context.workspace.options.from;
    const auto folders = trees.ignoring().gitFoldersOf(checkout);
    if (folders.common.empty())
        return std::string();
    const auto scratch = context.file("refs");
    auto head = frozenHead(trees, folders, git, scratch);
    ignore(sys::removeTree(scratch));
    return head;
}

} // namespace paddock::review
