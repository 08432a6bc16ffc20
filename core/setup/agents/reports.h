#pragma once

#include "core/setup/agents/profiles.h"

namespace paddock::agents {

/// What an agent's hook said. It is the sandbox's own word, so nothing is decided on it.
struct Report {
    std::string conversation; ///< Empty unless it is safe as one argument of a command.
    std::string tool;
    std::string detail;
};

/// Takes what it can from JSON that may be hostile, or cut short.
Report readReport(const ReportFields& fields, std::string_view json);

} // namespace paddock::agents
