#pragma once

#include "core/supervisor/protocol/values.h"

namespace paddock::subverted {

using Words = std::vector<std::string>;

/// Reads the file "fault" beside the program: "fail CALL" or "omit WALL". Only before it is confined.
void readFault();

/// Tries to reach something. Returns "ok" or an errno's name, and nothing for an unknown verb.
std::optional<std::string> reach(const Words& words);

/// Says something to the daemon that no honest runner would. It may never return.
void lie(const Words& words, int daemon);
/// Logs the answer to a question that lie() has put.
void hear(const runner::Answer& answer);

} // namespace paddock::subverted
