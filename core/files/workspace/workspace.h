#pragma once

#include "core/base/sys/process.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace paddock::workspace {

enum class Mode {
    Copy,  ///< The project as it is now.
    Empty, ///< Nothing of the project.
};

struct Options {
    Mode mode = Mode::Copy;
    /// Patterns as in .gitignore, on top of the defaults: untracked files that hold a secret.
    std::vector<std::string> hide;
    /// Patterns that win over `hide` and the defaults.
    std::vector<std::string> reveal;
    /// Absolute real paths that are neither copied nor exported to, such as Paddock's own folders.
    std::vector<std::string> leaveOut;
    /// The user's home, for their global ignore rules. May be empty.
    std::string home;
    /// A commit to start from, in place of the project's files. Empty for the files as they are.
    std::string from;
    /// The caller's, for running their git. A workspace keeps only git::settingsVariables() of it.
    sys::Environment environment;
    /// Given the frozen layers, names folders of the state folder to lay over them. Both are topmost first.
    /// They must last as long as the workspace. Not stored.
    std::function<Result<std::vector<std::string>>(const std::vector<std::string>& frozen)> layOver;
};

struct Progress {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
};
/// Called a few times a second during a long copy, on the caller's thread. False cancels.
using OnProgress = std::function<bool(const Progress&)>;

struct HiddenFile {
    /// What the sandbox has in its place.
    enum class Shown { Nothing, Stripped, Ciphertext };

    std::string path;
    bool tracked = false; ///< Git tracks it, so it can still be read from the history.
    Shown shown = Shown::Nothing;
};

/// One of the layers that workspaces share.
struct SharedLayer {
    std::string project;
    std::string folder;
    bool used = false; ///< Otherwise it is only a cache.
};

/// Where one sandbox's files are. A plain value: the folders belong to Workspaces.
struct Workspace {
    std::string id;
    std::string project;
    Options options;
    std::int64_t frozenAt = 0; ///< By tree::fileClock(), just before the project was read.

    /// The overlay's layers, to be mounted with `userxattr` at `project`. `lower` is never empty, and is
    /// in the order of the `lowerdir` option: topmost first.
    std::vector<std::string> lower;
    std::vector<std::string> laidOver; ///< The first ones of `lower`: see Options::layOver.
    std::string upper;
    std::string work;
    /// Holds `upper`, `work` and the review's own state. Never visible inside the sandbox.
    std::string folder;

    std::vector<HiddenFile> hidden;
    /// Sentences for the user: what was hidden, what could not be read, what is linked and not copied.
    std::vector<std::string> notices;
};

} // namespace paddock::workspace
