#pragma once

#include "core/api/types/pulls.h"

/// What others wrote on a pull request, made into text that is safe to show and to type for an agent.
namespace paddock::pulls {

/// Lines with no hidden character, cut at a length that a prompt can take.
std::string plainLines(std::string_view written);
/// `context` is the part of the diff that the comment is on, or empty.
std::string promptFor(const api::PullComment& comment, std::string_view context, std::int64_t number);
/// `log` is as gh prints it, and may be empty.
std::string promptFor(const api::PullCheck& check, std::string_view log, std::int64_t number);

} // namespace paddock::pulls
