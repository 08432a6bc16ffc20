#pragma once

#include "core/base/sys/process.h"
#include "core/policy/model/secret.h"

#include <functional>

/// Getting a secret's value. Every call blocks, and no error holds a value or a command's output.
namespace paddock::secrets {

constexpr std::size_t longestValue = 16 << 10;

/// Whose secrets they are. The daemon's own environment is never used.
struct Owner {
    sys::Environment environment;
    /// Commands run here, and not in the project, whose files anyone who can commit can change.
    std::string home = "/";
    std::chrono::milliseconds patience = std::chrono::minutes(1);
    /// Asked a few times a second while a program runs.
    std::function<bool()> cancelled = [] { return false; };
};

/// Code::NotFound if the source has no value.
Result<std::string> fetch(const policy::Secret& secret, const Owner& owner);

/// If the keyring cannot be reached, a value that `mayStayInMemory` stands in for its entry until this
/// process ends. Says whether it did.
Result<bool> storeInKeyring(const std::string& name, const std::string& value, const Owner& owner,
                            bool mayStayInMemory);
std::vector<std::string> namesInMemory();
/// Says whether the keyring or the memory had it.
Result<bool> removeFromKeyring(const std::string& name, const Owner& owner);

} // namespace paddock::secrets
