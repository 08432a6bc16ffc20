#pragma once

#include "core/files/review/committed.h"
#include "core/files/review/rows.h"

namespace paddock::review {

/// Finds the rows whose export would take away work that the user has not committed: what the project has
/// beyond its last commit, less what this sandbox exported there. Outside any repository an edit cannot be
/// told from the rest of its file, so only deletions count.
class UsersWork {
public:
    enum class Loss {
        None,
        File,    ///< An untracked file goes.
        Edit,    ///< An edit is taken back.
        Unknown, ///< Git would not say what is committed.
        Way,     ///< The row needs the place of a file that one of the others holds back.
    };

    /// `rows` are all of the review's, and must outlive this.
    UsersWork(Trees& trees, const std::vector<Row>& rows);

    /// What cannot be read counts as a loss.
    Loss lossBy(const Row& row);

private:
    /// A path with the sandbox's exports taken out.
    struct Own {
        Version version;
        std::string path; ///< Where it was before an exported rename.
        bool modeExported = false;
    };

    Loss directLossBy(const Row& row);
    Result<Loss> judge(const Row& row);
    Result<Loss> judgeContent(const Row& row, const Version& now, const Version& own,
                              const Committed& committed);
    Result<const Committed*> committedAt(const std::string& path);
    Result<Own> ownVersion(const std::string& path, const Version& now, const Version& head);
    Result<const journal::Step*> renamedFrom(const PastExport& past, const journal::Step& made);
    Result<bool> alike(const Version& a, const Version& b);
    Result<std::optional<std::string>> textOf(const Version& version);

    Trees& m_trees;
    const std::vector<Row>& m_rows;
    std::map<std::string, const Row*, tree::PathOrder> m_leaving; ///< By the path that they free.
    std::map<std::string, Committed> m_committed;
};

} // namespace paddock::review
