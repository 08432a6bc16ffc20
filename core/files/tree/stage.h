#pragma once

#include "core/files/tree/blobs.h"
#include "core/files/tree/root.h"

namespace paddock::journal {

/// The file operations of one transaction.
///
/// Step N's new content waits in the staging folder as "new-N", and what it replaces is moved there as
/// "old-N". So nothing is destroyed before the commit, and which of the two exist tells how far each step
/// got: takeBack() needs no other record, and can itself be interrupted and run again.
class Stage {
public:
    Stage(tree::Root& root, std::string name, const Steps& steps)
        : m_root(root), m_name(std::move(name)), m_steps(steps)
    {}

    /// Does all that needs space, and touches none of the steps' paths.
    Result<> prepare(const Blobs& blobs);
    Result<> apply();
    Result<> takeBack();
    /// Removes the staging folder.
    Result<> clear();

private:
    std::string staged(const char* side, const Step& step) const;
    Result<std::uint32_t> modeOf(const std::string& path);

    Result<> move(const std::string& from, const std::string& to);
    Result<> moveAside(const Step& step);
    Result<> makeFolder(const std::string& path);
    Result<> removeFolder(const std::string& path);
    Result<> setFolderMode(const std::string& path, std::uint32_t mode);
    Result<> withdraw(const Step& step);
    Result<> restore(const Step& step);
    Result<> syncFolders();

    tree::Root& m_root;
    std::string m_name;
    const Steps& m_steps;
};

/// Whether the path is this very file or link.
Result<bool> holds(tree::Root& root, const std::string& path, const State& state);

/// Gives an open folder these permissions, and leaves its setgid and sticky bits.
Result<> setPermissions(int folder, std::uint32_t mode);

} // namespace paddock::journal
