#pragma once

#include "tests/support/world/temp_folder.h"

#include <functional>

namespace paddock::test {

enum class Fault { FailOnce, FailFromThenOn, Kill, Cancel };
enum Verdict { Succeeded, Failed, NeverReached, Killed, BrokeItsWord };

/// Runs `operation` in a child process whose call number `target` meets the fault. This is the real
/// kernel interface, so the product has no hook for it, and no call can be overlooked.
/// `enter` runs first in that process, with no fault.
/// Throws if it succeeds although a cancellation was granted, or fails although that came too late.
Verdict runWithFault(const std::function<bool()>& operation, Fault fault, int target,
                     const std::function<bool()>& killWhen = {}, const std::function<void()>& enter = {});

/// Runs a test's body in a child whose temporary folder is a file system in memory of this size.
void inMemory(const TempFolder& top, const std::string& size, const std::function<void()>& body);

} // namespace paddock::test
