#include "core/base/sys/caller.h"

#include "core/base/sys/files.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

namespace paddock::sys {

std::string Caller::home() const
{
    auto path = variable("HOME");
    if (!path.starts_with('/'))
        path = account().home;
    while (path.size() > 1 && path.back() == '/')
        path.pop_back();
    return path;
}

std::string Caller::searchPath() const
{
    const auto path = variable("PATH");
    return path.empty() ? "/usr/local/bin:/usr/bin:/bin" : path;
}

std::string Caller::shell() const
{
    for (const auto& candidate : {variable("SHELL"), std::string("/bin/bash")})
        if (candidate.starts_with('/') && !candidate.ends_with("nologin") && findProgram(candidate, {}))
            return candidate;
    return "/bin/sh";
}

const Account& account()
{
    static const Account found = [] {
        Account result{"user", "user", "", "/"};
        std::vector<char> buffer(1 << 20);
        passwd user{};
        passwd* hasUser = nullptr;
        if (::getpwuid_r(::geteuid(), &user, buffer.data(), buffer.size(), &hasUser) == 0 && hasUser)
            result = {user.pw_name, user.pw_name, user.pw_gecos, user.pw_dir};
        group entry{};
        group* hasGroup = nullptr;
        if (::getgrgid_r(::getegid(), &entry, buffer.data(), buffer.size(), &hasGroup) == 0 && hasGroup)
            result.group = entry.gr_name;
        return result;
    }();
    return found;
}

} // namespace paddock::sys
