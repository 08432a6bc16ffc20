#pragma once

#include "core/base/sys/result.h"

/// The freezer of a cgroup's folder, in v2 or v1.
namespace paddock::cgroup {

bool canFreeze(int folder);
/// Returns at once. In v1 a frozen process does not even die until it is thawed.
Result<> setFrozen(int folder, bool frozen);
/// Whether every process has come to a halt.
bool isFrozen(int folder);

} // namespace paddock::cgroup
