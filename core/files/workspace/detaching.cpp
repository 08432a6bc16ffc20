#include "core/files/workspace/detaching.h"

#include "core/files/tree/copy.h"

#include <cstdio>

namespace paddock::workspace {
namespace {

/// Git keeps the state of an operation in files with names in capitals, and in these folders.
bool isOperationState(const std::string& name)
{
    if (name == "HEAD" || name == "FETCH_HEAD")
        return false;
    return name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == name.npos || name == "rebase-merge" ||
           name == "rebase-apply" || name == "sequencer";
}

/// Only git writes reftables, so it is given a repository of ours with a copy of them.
Result<> detachInReftable(const std::string& layer, tree::Tree& below, const git::Command& git,
                          const std::string& commit)
{
    const auto scratch = layer + "/.git/detaching";
    TRY(sys::makeFolders(scratch + "/refs"));
    TRY(sys::makeFolders(scratch + "/reftable", 0755));
    TRY(sys::writeFileAt(AT_FDCWD, scratch + "/HEAD", "ref: refs/heads/.invalid\n"));
    TRY(sys::writeFileAt(AT_FDCWD, scratch + "/config",
                         "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\n"
                         "refstorage = reftable\nobjectformat = " +
                             std::string(commit.size() == 64 ? "sha256\n" : "sha1\n")));
    for (const auto& name : TRY(below.names(".git/reftable"))) {
        const auto path = ".git/reftable/" + name;
        if (const auto node = TRY(below.find(path)); S_ISREG(node.mode))
            TRY(sys::writeFileAt(AT_FDCWD, scratch + "/reftable/" + name,
                                 TRY(below.read(path, node, 1 << 30))));
    }

    const auto objects = TRY(git.word({"rev-parse", "--path-format=absolute", "--git-path", "objects"}));
    // Without the user's settings, so that none of their hooks runs.
    const auto ours = git.with("GIT_DIR", scratch)
                          .with("GIT_OBJECT_DIRECTORY", objects)
                          .with("GIT_CONFIG_GLOBAL", "/dev/null")
                          .with("GIT_CONFIG_NOSYSTEM", "1");
    std::string updates = "update HEAD " + commit + '\n';
    for (const char* name : {"AUTO_MERGE", "BISECT_HEAD", "BISECT_EXPECTED_REV", "CHERRY_PICK_HEAD",
                             "MERGE_AUTOSTASH", "ORIG_HEAD", "REBASE_HEAD", "REVERT_HEAD"})
        updates.append("delete ").append(name).push_back('\n');
    TRY(ours.run({"update-ref", "--no-deref", "--stdin"}, updates));
    TRY(check(::rename((scratch + "/reftable").c_str(), (layer + "/.git/reftable").c_str()), "moving",
              scratch));
    return sys::removeTree(scratch);
}

} // namespace

Result<> layDetachedHead(const std::string& layer, tree::Tree& below, const git::Command& git,
                         const std::string& commit)
{
    for (const auto& name : TRY(below.names(".git")))
        if (isOperationState(name))
            TRY(tree::makeWhiteout(AT_FDCWD, layer + "/.git/" + name));
    if (TRY(below.find(".git/reftable/tables.list")).mode)
        return detachInReftable(layer, below, git, commit);
    return sys::writeFileAt(AT_FDCWD, layer + "/.git/HEAD", commit + '\n');
}

} // namespace paddock::workspace
