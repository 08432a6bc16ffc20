#pragma once

#include "core/files/review/branch_base.h"
#include "core/files/review/plan.h"

#include <deque>

namespace paddock::branch {

/// The next commit of one repository, the project's or a submodule's, while it is being put together.
struct Draft {
    std::string checkout; ///< Relative to the project.
    git::Command git;     ///< On the user's repository.
    git::Command scratch; ///< The same, with an index and a work tree of our own.
    std::string tip;      ///< Of the branch, or empty if it is new.
    std::string parent;   ///< Empty in a repository with no commit.
    std::string tree;
    std::string commit;
};

enum class Filters { Run, Skip };

/// With their old ones.
std::set<std::string> pathsOf(const std::vector<review::Row>& rows);

/// Works in a scratch folder that is laid out like the project, but holds only the files that matter, as
/// the parent commit has them. Git itself checks them out and reads them back, so line endings, filters
/// and LFS work as in the user's checkout.
class Drafts {
public:
    Drafts(review::Trees& trees, std::string branch, sys::Environment environment, Filters filters);
    Drafts(const Drafts&) = delete;
    Drafts& operator=(const Drafts&) = delete;
    ~Drafts();

    /// Starts a draft for the project and for each submodule that a row lies in.
    Result<> begin(const git::Command& git, const Base& base, const std::vector<review::Row>& rows);
    /// The rows with their files as git would check them out, wherever the commit's file is not the row's
    /// baseline byte for byte. Otherwise other line ends, or a filter, would conflict in every line.
    Result<std::vector<review::Row>> asCheckedOut(std::vector<review::Row> rows);
    /// Where the rows are to be merged into.
    std::string folder() const { return m_scratch + "/tree"; }
    std::string scratchFile(std::string_view name) const { return sys::joinPath(m_scratch, name); }
    /// Sets a draft's tree from the folder, and from the commits of its submodules.
    Result<> writeTree(Draft& draft, const journal::Steps& steps);

    /// A submodule comes after the repository that holds it.
    std::vector<Draft> all;

private:
    Result<> beginOne(const std::string& checkout, const git::Command& git, const Base& base,
                      const std::set<std::string>& paths);
    /// `commit` is the one that the repository above names.
    Result<> beginSubmodule(const std::string& checkout, const std::string& commit, bool isNew,
                            const std::set<std::string>& paths);
    /// Those of the paths that have a filter.
    Result<std::set<std::string>> filtered(const std::set<std::string>& paths) const;
    /// Passes the files into git and out again, and points each version at the result.
    Result<> convert(const std::map<std::string, review::Version*>& files, const std::string& name);
    const Draft* ownerOf(const std::string& path) const;

    review::Trees& m_trees;
    std::string m_branch;
    sys::Environment m_environment;
    Filters m_filters;
    std::string m_scratch;
    std::deque<tree::Tree> m_converted;
};

} // namespace paddock::branch
