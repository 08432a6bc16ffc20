#pragma once

#include "core/base/sys/result.h"

#include <functional>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <stdexcept>

namespace paddock::test {

/// The value of a result that the test cannot go on without.
template <typename T>
T must(Result<T>&& result)
{
    if (!result)
        throw std::runtime_error(result.error().message());
    return detail::take(std::move(result));
}

/// The error of a result that has to fail.
template <typename T>
Error errorOf(const Result<T>& result)
{
    if (result)
        throw std::runtime_error("succeeded, but had to fail");
    return result.error();
}

/// Polls until the condition holds. The limit only ends a test that would hang; it measures nothing.
[[nodiscard]] bool eventually(const std::function<bool()>& condition, int timeoutMs = 30000);

} // namespace paddock::test
