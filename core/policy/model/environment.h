#pragma once

#include "core/base/sys/process.h"
#include "core/policy/model/policy.h"

namespace paddock::policy {

/// The variables that `[env]` adds to a sandbox: those of `caller` that it passes, over them those from
/// the project's files on the host, and over them those that it sets. A missing file or variable adds a
/// sentence to `notices`. A link that leaves the project is an error. No message holds a value.
Result<sys::Environment> variablesFor(const Policy::Env& env, const sys::Environment& caller,
                                      const std::string& project, std::vector<std::string>& notices);

/// Reads NAME=value lines, with optional "export", comments and quotes. Nothing is expanded or run.
/// Other lines are skipped; a quote that is never closed is Code::Invalid.
Result<sys::Environment> parseDotenv(std::string_view text);

} // namespace paddock::policy
