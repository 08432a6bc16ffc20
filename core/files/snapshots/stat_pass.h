#pragma once

#include "core/files/snapshots/listing.h"

#include <string>
#include <unordered_map>

namespace paddock::snapshots {

enum class Doubt {
    Changed,  ///< Something in it, or beneath it, is not vouched for as it is.
    Unchecked ///< Nothing is known of what lies beneath it.
};
using Doubts = std::unordered_map<std::string, Doubt>;

/// Holds the stat data in a stored folder, and beneath it, against the live one in `parent`. That is nearly
/// all the work of a snapshot, so several threads share it. Returns the folders in doubt, by their paths from
/// `parent`. It does not look for new names, which show in a folder's own stat data.
Doubts findDoubts(int parent, const Entry& folder, const std::string& dataFolder);

} // namespace paddock::snapshots
