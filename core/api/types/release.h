#pragma once

#include <string>
#include <string_view>

/// Which release a program is of. A daemon outlives an upgrade, so its clients may be newer.
namespace paddock::api {

/// This program's, such as "0.1.0".
std::string_view release();

/// Whether `other` came before it. The numbers count, so 0.9.0 is earlier than 0.10.0.
bool isEarlierRelease(const std::string& other);

} // namespace paddock::api
