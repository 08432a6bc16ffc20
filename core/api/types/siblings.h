#pragma once

#include "core/api/types/context.h"

namespace paddock::api {

struct ProjectSiblings {
    static constexpr Method method{"project.siblings",
                                   "The folders outside a project that its manifests and links point to",
                                   "Each can be given in `with` when a sandbox is made. The project's files "
                                   "name them, so ask the user."};
    Context context;

    void fields(auto& visit) { visit("context", context, required); }

    struct Offer {
        std::string path;
        std::string folder;
        std::string namedBy;

        void fields(auto& visit)
        {
            visit("path", path, "Relative to the project, such as `../lib`");
            visit("folder", folder, "The same as an absolute path");
            visit("named_by", namedBy, "The project's manifest or symbolic link that points there");
        }
    };
    using Reply = std::vector<Offer>;
};

} // namespace paddock::api
