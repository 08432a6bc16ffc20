#pragma once

#include <string>

namespace paddock::policy {

/// Where settings come from. Each layer goes on top of those before it.
enum class Layer { Defaults, Global, Repository, Project, CommandLine };

/// "default", "global", "repository", "project" or "command-line".
std::string_view nameOf(Layer layer);

struct Origin {
    Layer layer = Layer::Defaults;
    std::string file; ///< A path, or on the command line the option, such as "--allow".
    int line = 0;

    /// Short, for a row of activity: "paddock.toml line 7", "global settings line 2", "--allow".
    std::string words() const;
    /// For an editor to open: "/home/ada/app/paddock.toml:7". Safe to show.
    std::string place() const;

    bool operator==(const Origin&) const = default;
};

} // namespace paddock::policy
