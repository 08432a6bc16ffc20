#pragma once

#include "core/policy/model/policy.h"

namespace paddock::supervisor {

/// Gives each mocked reply that names a file of the project that file's content, or else an error to reply
/// with. It blocks.
void readMockFiles(policy::Policy& policy, const std::string& project);

} // namespace paddock::supervisor
