#pragma once

#include "core/files/review/git_programs.h"
#include "core/files/review/install_scripts.h"
#include "core/files/review/users_work.h"

namespace paddock::review {

/// Finds the flags that need no diff, which include all that hold a file back.
class Flagger {
public:
    /// For files on their own, which take nothing from the project.
    explicit Flagger(Trees& trees) : m_trees(trees) {}
    /// `rows` are all of the review's, and must outlive this.
    Flagger(Trees& trees, const std::vector<Row>& rows)
        : m_trees(trees), m_usersWork(std::in_place, trees, rows)
    {}

    flags::Flags of(const Row& row);
    /// Without those that are about what a package manager would run.
    flags::Flags apartFromInstalls(const Row& row);

private:
    bool leavesProject(const Row& row);
    bool makesRepository(const Row& row);
    bool isRunByGit(const Row& row, const std::string& path);
    const GitPrograms& programsIn(const std::string& checkout);

    Trees& m_trees;
    InstallScripts m_installScripts{m_trees};
    std::optional<UsersWork> m_usersWork;
    std::map<std::string, GitPrograms> m_programs; ///< By checkout.
};

} // namespace paddock::review
