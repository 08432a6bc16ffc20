#pragma once

#include <cstddef>

namespace paddock::api {

constexpr int apiVersion = 1;
constexpr std::size_t largestRequest = 16 << 20;

} // namespace paddock::api
