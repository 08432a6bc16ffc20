#pragma once

#include "core/api/types/change.h"
#include "core/supervisor/sandboxes/services.h"

#include <functional>
#include <memory>

namespace paddock::audit {
class InstallLog;
}
namespace paddock::locks {
struct Summary;
}

namespace paddock::turns {

/// Puts changes to lock files into words, with what the sandbox's record shows of their install. For one
/// answer, on a worker. It reads the record only when a package has come or changed.
class DependencyWords {
public:
    /// `sandbox` is an id. Installs that began after the time that `until` gives are left out.
    DependencyWords(supervisor::Services& services, std::string sandbox,
                    std::function<std::int64_t()> until = {})
        : m_services(&services), m_sandbox(std::move(sandbox)), m_findUntil(std::move(until))
    {}

    void describe(const locks::Summary& lock, api::Change& change);
    /// For the list of a turn or an attempt, which stays short.
    void addTo(std::vector<api::DependencyChange>& list, api::PackageCounts& counts, const std::string& path,
               const locks::Summary& lock);

private:
    std::vector<api::DependencyChange> listOf(const std::string& path, const locks::Summary& lock,
                                              std::size_t most);
    const audit::InstallLog& installs();

    supervisor::Services* m_services;
    std::string m_sandbox;
    std::function<std::int64_t()> m_findUntil;
    std::int64_t m_until = INT64_MAX;
    std::shared_ptr<const audit::InstallLog> m_installs;
    std::size_t m_bytes = 0;
};

} // namespace paddock::turns
