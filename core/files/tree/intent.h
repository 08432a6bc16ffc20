#pragma once

#include "core/base/sys/result.h"
#include "core/files/tree/step.h"

#include <functional>
#include <optional>

namespace paddock::journal {

/// While steps are carried out, new files wait at the top of the target under a name that starts with this.
constexpr std::string_view stagingPrefix = ".paddock-export-";

/// What a journal file holds. The steps count as done once their owner has written the id down, which lets
/// the owner's own state change in the same instant. Until then, recovery takes them back.
struct Intent {
    std::string id;
    std::string folder;
    Steps steps;

    /// Empty if there is no such file.
    static Result<std::optional<Intent>> load(const std::string& path);
    Result<> save(const std::string& path) const;
};

/// Writes the id down atomically and durably.
using Commit = std::function<Result<>(const std::string& id)>;
/// The id that was last written down, read from the disk.
using LastCommitted = std::function<Result<std::string>()>;

/// The result of a run that came to `outcome`, and whose recovery then found it `done` or took it back.
Result<> afterRecovery(Result<> outcome, const Result<bool>& done);

} // namespace paddock::journal
