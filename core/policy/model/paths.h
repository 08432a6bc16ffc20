#pragma once

#include "core/base/sys/result.h"

namespace paddock::policy {

/// A path from a settings file, without "." and repeated or final slashes. It may start with "/", with
/// "~", or with any number of "..". A later ".." is Code::Invalid, since it hides where a path leads.
Result<std::string> normalPath(std::string_view written);

/// The absolute form of a normal path. It follows no link, and the path need not exist.
std::string expandPath(std::string_view path, const std::string& home, const std::string& project);

} // namespace paddock::policy
