#pragma once

#include "core/base/sys/caller.h"

/// Finds the addresses in the settings of package managers.
namespace paddock::presets {

/// HOST or HOST:PORT of each http or https URL in any text.
std::vector<std::string> hostsOfUrls(std::string_view text);

/// The lines of a settings file whose first word matches one of `keys`, with those that continue them.
/// Keys are globs in small letters, with "-" for "_". It reads INI, TOML, YAML, XML and apt's sources.
std::string linesWithKeys(std::string content, const std::vector<std::string>& keys);

/// A caller's files and programs, without any that lie in the project.
class ToolSettings {
public:
    ToolSettings(sys::Caller caller, std::string project);

    /// The values of the variables whose names match a glob, by name.
    sys::Environment variables(const std::string& pattern) const;
    /// The regular files that a path matches. It may start with "~" or "$NAME", and hold "*".
    std::vector<std::string> files(const std::string& pattern) const;
    /// What a command prints, if it is installed and succeeds. It is remembered while the program, the
    /// variables for it and `settings` stay as they are.
    std::optional<std::string> outputOf(std::vector<std::string> argv,
                                        const std::vector<std::string>& settings) const;

private:
    bool isInProject(const std::string& path) const;

    sys::Caller m_caller;
    std::string m_project;
};

} // namespace paddock::presets
