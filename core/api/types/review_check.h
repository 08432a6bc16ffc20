#pragma once

#include "core/api/types/context.h"
#include "core/api/types/review.h"
#include "core/api/types/sandbox.h"

namespace paddock::api {

struct ReviewCheck {
    static constexpr Method method{"review.check", "Run a command on the project with a selection",
                                   "Makes a new sandbox with the destination as it is now, which is the "
                                   "project or a branch, plus the selection, and removes it when the "
                                   "command ends. It answers as `sandbox.create` does."};
    std::string sandbox;
    Context context;
    std::vector<std::string> command;
    Selection selection;
    SessionOptions session;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of the sandbox that has the changes");
        visit("context", context, required);
        visit("command", command, required, "The program and its arguments");
        selection.fields(visit);
        session.fields(visit);
    }

    using Reply = Started;
};

} // namespace paddock::api
