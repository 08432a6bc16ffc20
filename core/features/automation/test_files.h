#pragma once

#include "core/files/review/change.h"

#include <string>

/// What names and a few words tell about a project's tests.
namespace paddock::evaluation {

/// For a shell at the project's top, or empty. It reads the project, and so is for a worker.
std::string usualTestCommand(const std::string& project);

enum class TestChange { None, Added, Edited };
/// A change to what steers the tests counts as an edit, even if the file is new. `command` runs them, in the
/// project's `folder`. The change of a package.json needs its lines.
TestChange testChangeOf(const review::Change& change, const std::string& command, const std::string& folder);

} // namespace paddock::evaluation
