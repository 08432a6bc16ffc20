#pragma once

#include "core/api/types/values.h"

namespace paddock::api {

/// The process on whose behalf a call is made. The daemon's own environment is never used.
struct Context {
    static constexpr const char* typeName = "Context";
    std::string cwd;
    std::map<std::string, std::string> env;
    unsigned umask = 022;

    void fields(auto& visit)
    {
        visit("cwd", cwd, required, "The caller's folder, as an absolute path. It chooses the project");
        visit("env", env, "The caller's environment");
        visit("umask", umask, Range{0, 0777}, "The caller's umask");
    }
};

} // namespace paddock::api
