#pragma once

#include "core/base/text/json.h"

namespace paddock::policy {

/// The JSON Schema of paddock.toml, for editors.
Json jsonSchema();

} // namespace paddock::policy
