#include "core/base/sys/result.h"

#include <array>
#include <cerrno>
#include <cstring>

namespace paddock {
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
    constexpr auto names = namesOf(Error::Code{});
    const auto index = static_cast<std::size_t>(code);
    return names[index < names.size() ? index : 0];
}

Error::Code codeFromName(std::string_view name)
{
    constexpr auto names = namesOf(Error::Code{});
    for (std::size_t index = 0; index < names.size(); ++index)
        if (name == names[index])
            return static_cast<Error::Code>(index);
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
