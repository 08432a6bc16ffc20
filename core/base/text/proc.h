#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Reading the texts in /proc.
namespace paddock::text {

/// Differs after each start of the machine.
const std::string& bootId();

/// The numbers on one line of /proc/PID/status. The kernel escapes line ends in the process's name, so that
/// cannot pass for a line.
std::vector<int> statusNumbers(std::string_view status, const std::string& field);

} // namespace paddock::text
