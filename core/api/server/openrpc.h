#pragma once

#include "core/api/server/catalogue.h"

namespace paddock::rpc {

/// The OpenRPC description of all that is in the catalogue. `errorData` is the type of an error's `data`.
Json describeApi(const api::Type& errorData);

} // namespace paddock::rpc
