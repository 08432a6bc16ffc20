#pragma once

#include <memory>
#include <string>
#include <vector>

namespace paddock::loop {

/// Marks work that the end of this process would cut short, for as long as a copy of the result lives. `what`
/// is a noun, such as "a pool". Thread-safe, like the next.
[[nodiscard]] std::shared_ptr<void> markUnfinished(const char* what);
/// What is marked now, oldest first.
std::vector<std::string> unfinishedWork();

} // namespace paddock::loop
