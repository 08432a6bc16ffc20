#pragma once

#include "core/record/database/writer.h"

#include <optional>

/// Bulky data that stands beside a sandbox's events, which name it by its hash.
namespace paddock::database {

/// Hand it in before the event that names `sha256`.
Change saveAttachment(std::string sandbox, std::string sha256, std::string data);
Result<std::optional<std::string>> readAttachment(Database& database, const std::string& sandbox,
                                                  const std::string& sha256);

} // namespace paddock::database
