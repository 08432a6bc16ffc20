#pragma once

#include "app/cli/command_line.h"
#include "core/api/types/limit_changes.h"

namespace paddock::cli {

/// --memory, --cpus, --processes, --disk, --timeout and --tokens.
class LimitOptions {
public:
    void addTo(Command& command);
    /// The API's `limits`, with those that were given.
    api::LimitChanges changes() const;
    bool isEmpty() const { return changes().byName().empty(); }

private:
    std::string m_memory;
    std::string m_cpus;
    std::string m_processes;
    std::string m_disk;
    std::string m_time;
    std::string m_tokens;
};

} // namespace paddock::cli
