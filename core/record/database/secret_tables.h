#pragma once

#include "core/record/database/writer.h"

/// What the database knows about secrets, which is never a value.
namespace paddock::database {

/// A keyring cannot be listed, so these are the names that were stored through Paddock.
Result<std::vector<std::string>> readKeyringNames(Database& database);
Change addKeyringName(std::string name);
Change removeKeyringName(std::string name);

/// The last time that a project's secret went to a host, or for a plain one, into a sandbox.
struct SecretUse {
    std::string project;
    std::string env;
    std::string source;
    std::string sandbox; ///< Its name.
    std::string host;    ///< Empty for a plain secret.
    std::int64_t time = 0;
};
/// Oldest first.
Result<std::vector<SecretUse>> readSecretUses(Database& database);
Change saveSecretUse(SecretUse use);

} // namespace paddock::database
