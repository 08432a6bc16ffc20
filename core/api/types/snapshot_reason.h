#pragma once

#include "core/api/types/values.h"

namespace paddock::api {

/// Who asked for a snapshot: the user, or a discard or restore that took it first.
enum class SnapshotReason { User, Discard, Restore };
constexpr auto namesOf(SnapshotReason)
{
    return std::array{"user", "discard", "restore"};
}

} // namespace paddock::api
