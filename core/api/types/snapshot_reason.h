#pragma once

#include "core/api/types/values.h"

namespace paddock::api {

/// Who asked for a snapshot: the user, or a discard, restore or rewind that took it first.
enum class SnapshotReason { User, Discard, Restore, Rewind };
constexpr auto namesOf(SnapshotReason)
{
    return std::array{"user", "discard", "restore", "rewind"};
}

} // namespace paddock::api
