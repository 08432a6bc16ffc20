#pragma once

#include <QObject>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>

namespace paddock::loop {

/// Whoever holds a copy is being waited for. It belongs to the main loop.
using Token = std::shared_ptr<void>;

/// Runs `then` on the main loop soon after the last copy of the result has gone, or after `patience` if that
/// is sooner. Never once `context` has gone.
Token whenReleased(QObject& context, std::function<void()> then,
                   std::optional<std::chrono::milliseconds> patience = {});

} // namespace paddock::loop
