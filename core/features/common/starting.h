#pragma once

#include "core/api/types/sandbox.h"
#include "core/features/common/context.h"

/// What the methods that start a command have in common.
namespace paddock::features {

/// What `options` ask for.
supervisor::Spec specOf(const api::SandboxOptions& options);
supervisor::Keep keepOf(api::Keep keep);

/// Empty if there is none.
Result<std::string> taskOf(const std::optional<std::string>& task);

Result<std::optional<session::Colors>> colorsOf(const api::TerminalColors& colors);
/// With `attach`, notices go to the client of `call` until the command has started.
Result<session::Options> sessionOptionsOf(const rpc::Call& call, const api::SessionOptions& wanted);

/// Replies, and makes the caller the session's owner if it asked to be. A task's input is closed.
loop::Done<supervisor::Started> onStarted(const rpc::Awaiting<api::Started>& call,
                                          const api::SessionOptions& wanted, bool isTask = false);

/// The parameters that sessionOptionsOf() and onStarted() read.
constexpr std::string_view sessionParameters = " terminal pipes merge_stderr attach timeout_ms";

/// What the parameters of `sandbox.create` ask for.
Result<supervisor::Spec> specOf(const rpc::Params& params);

/// Empty if the parameter is missing.
Result<std::string> taskOf(const rpc::Params& params);

Result<session::Options> sessionOptionsOf(const rpc::Call& call);
Result<session::Size> sizeOf(const rpc::Params& params);
Result<std::optional<session::Colors>> colorsOf(const rpc::Params& params);
Result<session::Stream> pipeFromName(const std::string& name);

/// Replies with {sandbox, session}, and makes the caller the session's owner if it asked to be.
Result<loop::Done<supervisor::Started>> onStarted(const rpc::Call& call);

} // namespace paddock::features
