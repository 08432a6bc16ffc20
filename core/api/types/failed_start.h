#pragma once

#include "core/base/sys/result.h"

/// How a command that never ran is reported, by the daemon and by its clients alike.
namespace paddock::api {

constexpr int paddockFailedStatus = 125;
constexpr int cannotRunStatus = 126;

/// The program is there, but the kernel would not run it.
Error cannotRun(int errnum, std::string_view program);

/// As a shell gives it: 127 for a missing program and 126 for cannotRun(). Else paddockFailedStatus.
int statusOfFailedStart(const Error& error);

} // namespace paddock::api
