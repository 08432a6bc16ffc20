#pragma once

#include "core/files/remotes/order.h"
#include "core/files/remotes/outside_git.h"

#include <utility>

namespace paddock::remotes {

/// Fetches from one remote for one run. It only reads the user's repository. Its calls block, can be
/// cancelled, and must not overlap. Each gives a file without a name, open for reading from its start.
class Fetcher {
public:
    /// `folder` need not exist. It keeps what was downloaded, for the next fetch, until forget().
    explicit Fetcher(std::string folder) : m_folder(std::move(folder)) {}

    /// The remote's refs, as a remote helper lists them.
    Result<sys::UniqueFd> list(const OutsideGit& git);
    /// Lines of "shallow ID" and "unshallow ID", the line "pack", and a pack with what the sandbox lacks.
    Result<sys::UniqueFd> fetch(const OutsideGit& git, Order order);

    void forget() const;

private:
    Result<std::string> readRefs(const OutsideGit& git);
    Result<sys::UniqueFd> fetchBorrowing(const OutsideGit& git, const Order& order);

    std::string m_folder;
    std::set<std::string> m_advertised; ///< The ids in the last list.
};

} // namespace paddock::remotes
