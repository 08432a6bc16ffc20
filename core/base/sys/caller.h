#pragma once

#include "core/base/sys/process.h"

namespace paddock::sys {

/// Whoever asked for a start. The daemon's own environment is never used.
struct Caller {
    std::string folder;
    Environment environment;
    mode_t umask = 022;

    std::string variable(const std::string& name) const { return valueOf(environment, name); }
    /// HOME, or the account's home if that is not an absolute path.
    std::string home() const;
    /// PATH, or a default.
    std::string searchPath() const;
    /// SHELL if it exists, else bash, else sh.
    std::string shell() const;
};

/// The daemon's user, from the host's account database.
struct Account {
    std::string name;
    std::string group;
    std::string fullName;
    std::string home;
};
const Account& account();

} // namespace paddock::sys
