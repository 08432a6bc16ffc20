#pragma once

#include "core/api/types/sandbox.h"
#include "core/features/common/context.h"

/// What the methods that start a command have in common.
namespace paddock::features {

/// What `options` ask for.
supervisor::SandboxRequest requestOf(const api::SandboxOptions& options);

/// Empty if there is none.
Result<std::string> taskOf(const std::optional<std::string>& task);

/// The same, and without control characters.
Result<std::string> promptOf(const std::optional<std::string>& prompt);

Result<std::optional<session::Colors>> colorsOf(const api::TerminalColors& colors);
/// With `attach`, notices go to the client of `call` until the command has started.
Result<session::Options> sessionOptionsOf(const rpc::Call& call, const api::SessionOptions& wanted);

/// Replies, and makes the caller the session's owner if it asked to be. A task's input is closed.
loop::Done<supervisor::Started> onStarted(Context& context, const rpc::Awaiting<api::Started>& call,
                                          const api::SessionOptions& wanted, bool isTask = false);

} // namespace paddock::features
