#include "core/api/types/failed_start.h"

#include "core/base/text/bytes.h"

namespace paddock::api {
namespace {

/// Only the message and the type cross the API, and scripts rely on this error's type being "system".
constexpr std::string_view cannotRunOperation = "starting";

} // namespace

Error cannotRun(int errnum, std::string_view program)
{
    return Error::system(errnum, cannotRunOperation, text::visible(program));
}

int statusOfFailedStart(const Error& error)
{
    if (error.code() == Error::Code::NotFound)
        return 127;
    if (error.code() == Error::Code::System && error.message().starts_with(cannotRunOperation))
        return cannotRunStatus;
    return paddockFailedStatus;
}

} // namespace paddock::api
