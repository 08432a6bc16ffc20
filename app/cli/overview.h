#pragma once

#include "app/cli/outline.h"

namespace paddock::cli {

struct CommandGroup {
    std::string heading;
    std::vector<const Outline*> commands;
};

/// The commands of `top` by subject, the everyday ones first. They point into it.
std::vector<CommandGroup> groupsOf(const Outline& top);

/// The usual job, as lines to type.
std::vector<std::string> exampleLines();

/// What `paddock --help` prints.
std::string overviewOf(const Outline& top);

} // namespace paddock::cli
