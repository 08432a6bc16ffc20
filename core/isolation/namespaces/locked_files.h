#pragma once

#include "core/files/workspace/locked_files.h"
#include "core/isolation/namespaces/helper_link.h"

#include <mutex>

namespace paddock::boot {

/// Reads what an agent left with mode 000 through a helper, whose capabilities in its user namespace
/// reach the files of the user's own and subordinate ids, and no others. The helper is started when needed,
/// and ends when idle.
class HelperLockedFiles : public workspace::LockedFiles {
public:
    Result<sys::UniqueFd> open(int dir, const std::string& name, int flags) override;
    Result<std::string> readAttribute(int fd, const std::string& name) override;
    /// Among those ids.
    Result<> changeOwner(int file, std::uint32_t user, std::uint32_t group);

private:
    template <typename Request>
    Result<wire::Message> ask(const Request& request, int fd);

    std::mutex m_mutex;
    std::optional<HelperLink> m_helper;
    std::string m_ids; ///< A stamp of the files that its ids came from.
};

} // namespace paddock::boot
