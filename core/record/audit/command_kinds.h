#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// What a command line is for, as far as its words tell. This serves views, and decides nothing.
namespace paddock::audit {

using Argv = std::vector<std::string>;

/// A shell or another program that only starts the command that is meant.
bool isWrapper(const Argv& argv);
/// It only looks at files, or is Paddock's own.
bool isLookingAround(const Argv& argv);
bool runsTests(const Argv& argv);

bool isShell(const Argv& argv);
/// "npm", "pnpm", "yarn", "uv", "cargo", "go", or empty.
std::string packageManagerOf(const Argv& argv);
/// A package manager that is told to install, add, remove or lock.
bool changesPackages(const Argv& argv);
/// What its children write is its own work.
bool isBuildTool(const Argv& argv);

/// It only waits or starts another program, or is Paddock's own.
bool writesNoFile(const Argv& argv);
/// It writes only to its standard streams.
bool onlyPrints(const Argv& argv);
/// Whether an argument can stand for this path of the project.
bool isPathOf(const std::string& word, const std::string& path);
/// Its words say that it is there to write this file, as those of `sed -i FILE` do.
bool saysItWrites(const Argv& argv, const std::string& path);

enum class Redirection : std::uint8_t { Unknown, None, Named };
/// Whether a shell's `-c` sends anything to this file. Unknown for any other command, and for a computed
/// name.
Redirection redirectionIn(const Argv& argv, const std::string& path);

/// As the user would know it, safe to show, and cut after about so many bytes. Of a shell, only its script.
std::string shortCommand(Argv argv, std::size_t longest);

} // namespace paddock::audit
