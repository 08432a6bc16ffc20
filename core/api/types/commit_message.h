#pragma once

#include "core/api/types/review.h"

namespace paddock::api {

struct ReviewMessage {
    static constexpr Method method{
        "review.message", "Propose a commit message for a selection",
        "It comes from the sandbox's title, the prompts of the turns that changed these files since they "
        "were last exported, and the files' names. An export to a branch that gives no message uses it."};
    std::string sandbox;
    std::string work;
    Selection selection;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, workHelp);
        selection.fields(visit);
    }

    struct Reply {
        std::string message;

        void fields(auto& visit)
        {
            visit("message", message,
                  "A subject, and perhaps a body after an empty line. Empty if nothing is selected");
        }
    };
};

} // namespace paddock::api
