#pragma once

#include "core/files/workspace/locked_files.h"
#include "core/isolation/namespaces/helper_link.h"

#include <mutex>

namespace paddock::boot {

/// Reads what an agent left with mode 000 through a helper, whose capabilities in its user namespace
/// reach the user's own files and no others. The helper is started when needed, and ends when idle.
class HelperLockedFiles : public workspace::LockedFiles {
public:
    Result<sys::UniqueFd> open(int dir, const std::string& name, int flags) override;
    Result<std::string> readAttribute(int fd, const std::string& name) override;

private:
    template <typename Request>
    Result<wire::Message> ask(const Request& request, int fd);

    std::mutex m_mutex;
    std::optional<HelperLink> m_helper;
};

} // namespace paddock::boot
