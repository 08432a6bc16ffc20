#pragma once

#include "core/launch/messages.h"

namespace paddock::init {

/// Applies it to every process that there is, init included, so that those to come inherit it.
void restrictAll(const launch::Restrict& restriction);

} // namespace paddock::init
