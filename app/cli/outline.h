#pragma once

#include <string>
#include <vector>

namespace paddock::cli {

/// A command as it was declared. Manual pages and completions are made from this, so they cannot drift.
struct Outline {
    struct Argument {
        std::vector<std::string> names; ///< "-o" and "--output", or a positional argument's "sandbox".
        std::string placeholder;        ///< Empty for a flag.
        std::string help;
        std::vector<std::string> choices;
        bool required = false;
        bool repeats = false;
    };

    std::string name;
    std::string summary;
    std::string footer;
    bool takesCommand = false; ///< After "--".
    std::vector<Argument> positionals;
    std::vector<Argument> options;
    std::vector<Outline> commands;
};

/// `words` follow "paddock", and the last is being typed. Prints each candidate for it on a line, with a tab
/// and a description; or just ":files" or ":command" where the shell knows better. Never starts the daemon.
int printCompletions(const Outline& top, const std::vector<std::string>& words);

/// Writes paddock.1 and a page for each command into the folder, and paddock-gui.1 from that program's help
/// on standard input.
int writeManual(const Outline& top, const std::string& folder);

} // namespace paddock::cli
