#pragma once

#include "core/base/sys/process.h"

#include <set>

namespace paddock::git {

/// Runs the user's own git, with their settings, filters and keys, on a repository of theirs.
/// Never point it at one that a sandbox wrote.
class Command {
public:
    /// `top` must hold a ".git", so that git does not search. `environment` is the caller's.
    static Result<Command> in(const std::string& top, const sys::Environment& environment);

    /// The same with one more variable, or in another folder.
    Command with(const std::string& name, const std::string& value) const;
    Command at(const std::string& folder) const;
    /// The same, but new objects go into this folder, and not even a temporary file into the repository.
    Result<Command> storingIn(const std::string& folder) const;
    /// The same, but files go in and out as if no filter were set up.
    Command withoutFilters() const;

    /// The same, but git inherits this descriptor, and so holds a lock on it for as long as it runs.
    Command holding(int fd) const;

    /// Standard output. A failure carries what git said.
    Result<std::string> run(const std::vector<std::string>& arguments, std::string_view input = {}) const;
    /// The same without the final newline.
    Result<std::string> word(const std::vector<std::string>& arguments, std::string_view input = {}) const;
    /// The commit that a name stands for, or "".
    std::string commitOf(const std::string& name) const;

    /// The commit that a branch is at, or "" if there is no such branch.
    Result<std::string> tipOf(const std::string& branch) const;
    /// The absolute path of a file of the repository, such as "shallow".
    Result<std::string> pathOf(const std::string& name) const;
    /// Whether it is a partial clone, which lacks objects that its remote has.
    bool isPartial() const;

    /// Moves, makes (`from` is "") or deletes (`to` is "") a branch, if it is at `from` and not in use.
    Result<> moveBranch(const std::string& name, const std::string& from, const std::string& to) const;
    /// Code::Conflict if any worktree has the branch checked out, or is rebasing or bisecting it.
    Result<> checkNotInUse(const std::string& branch) const;

private:
    std::string m_program;
    std::string m_folder;
    sys::Environment m_environment;
    int m_held = -1;
};

/// Whether it has the form of a whole SHA-1 or SHA-256 name.
bool isObjectName(std::string_view word);
/// The lines that have.
std::set<std::string> commitsIn(const std::string& list);

/// Paths as `-z --stdin` takes them.
std::string nulSeparated(const std::vector<std::string>& paths);

} // namespace paddock::git
