#pragma once

#include <string>
#include <vector>

/// What a command line is for, as far as its words tell. Nothing but the view of a turn depends on this.
namespace paddock::turns {

using Argv = std::vector<std::string>;

/// A shell or another program that only starts the command that is meant.
bool isWrapper(const Argv& argv);
/// It only looks at files, or is Paddock's own.
bool isLookingAround(const Argv& argv);
bool runsTests(const Argv& argv);

} // namespace paddock::turns
