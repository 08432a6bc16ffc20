#pragma once

#include "core/base/sys/result.h"

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace paddock::remotes {

/// What git inside wants of a remote. It holds only object ids, numbers, plain names of refs and known
/// filters, and is all that git outside learns from a sandbox.
struct Order {
    std::set<std::string> wants;
    std::set<std::string> haves;
    std::set<std::string> shallow; ///< The commits whose parents the sandbox lacks.
    std::uint32_t depth = 0;
    bool isDepthRelative = false;
    std::uint64_t since = 0;
    std::vector<std::string> excluded;
    std::string filter;

    bool deepens() const { return depth > 0 || since > 0 || !excluded.empty(); }

    /// From words such as "want=ID" and "depth=1". It wants something, and all its ids have one length.
    static Result<Order> from(std::span<const std::string> words);
};

} // namespace paddock::remotes
