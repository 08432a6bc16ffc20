#pragma once

#include "core/base/sys/result.h"

#include <string>
#include <vector>

namespace paddock::snapshots {

/// The folders of a workspace's that hold its upper layer, its home, and its temporary folders.
constexpr const char* upperName = "upper";
constexpr const char* homeName = "home";
constexpr const char* temporaryName = "temporary";

/// Paths in a workspace's folder. A "*" at the end of one matches the rest of a name.
class Selection {
public:
    enum class Reach { None, Through, Whole };

    /// Code::Invalid for a path that is not plain.
    static Result<Selection> ofHome(const std::vector<std::string>& paths);
    void add(std::string path) { m_paths.push_back(std::move(path)); }

    /// For a path that lies beneath no whole one.
    Reach reachOf(const std::string& path) const;

private:
    std::vector<std::string> m_paths;
};

} // namespace paddock::snapshots
