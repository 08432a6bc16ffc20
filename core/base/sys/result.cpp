#include "core/base/sys/result.h"

#include <array>
#include <cerrno>
#include <cstring>

namespace paddock {
namespace {

constexpr std::array<std::pair<Error::Code, std::string_view>, 11> codeNames{{
    {Error::Code::System, "system"},
    {Error::Code::Invalid, "invalid"},
    {Error::Code::NotFound, "not-found"},
    {Error::Code::Exists, "exists"},
    {Error::Code::Conflict, "conflict"},
    {Error::Code::State, "state"},
    {Error::Code::Limit, "limit"},
    {Error::Code::Unsupported, "unsupported"},
    {Error::Code::Untrusted, "untrusted"},
    {Error::Code::Protocol, "protocol"},
    {Error::Code::Cancelled, "cancelled"},
}};

} // namespace

Error Error::system(int errnum, std::string_view operation, std::string_view object)
{
    const char* text = ::strerrordesc_np(errnum);
    return Error(Code::System, text ? text : "Unknown error", errnum).during(operation, object);
}

Error Error::during(std::string_view operation, std::string_view object) const
{
    std::string text(operation);
    if (!object.empty())
        text.append(" ").append(object);
    return {m_code, text.append(": ").append(m_message), m_errnum};
}

std::string_view codeName(Error::Code code)
{
    for (const auto& [known, name] : codeNames)
        if (known == code)
            return name;
    return "system";
}

Error::Code codeFromName(std::string_view name)
{
    for (const auto& [code, known] : codeNames)
        if (known == name)
            return code;
    return Error::Code::System;
}

std::unexpected<Error> failErrno(std::string_view operation, std::string_view object)
{
    return fail(Error::system(errno, operation, object));
}

Result<> check(long returned, std::string_view operation, std::string_view object)
{
    if (returned < 0)
        return failErrno(operation, object);
    return {};
}

} // namespace paddock
