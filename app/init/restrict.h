#pragma once

#include "core/isolation/wire/messages.h"

namespace paddock::init {

/// The processes in "/proc", or the threads in a "task" folder.
std::vector<pid_t> numberedEntries(const std::string& path);

/// Applies it to every process that there is, init included, so that those to come inherit it.
void restrictAll(const wire::Restrict& restriction);

} // namespace paddock::init
