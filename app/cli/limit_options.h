#pragma once

#include "app/cli/command_line.h"
#include "core/base/text/json.h"

#include <map>

namespace paddock::cli {

/// --memory, --cpus, --processes, --disk and --timeout.
class LimitOptions {
public:
    void addTo(Command& command);
    /// The API's `limits`, with those that were given.
    Json given() const;

private:
    std::map<std::string, std::string> m_values;
};

} // namespace paddock::cli
