#pragma once

#include "core/policy/model/blueprint.h"
#include "core/setup/blueprint/dockerfile.h"
#include "core/supervisor/sandboxes/services.h"
#include "core/supervisor/sandboxes/stored_sandbox.h"

namespace paddock::blueprints {

/// All that has to be fetched and run for one blueprint, with what it extends.
struct Recipe {
    struct Part {
        std::optional<blueprint::Dockerfile> dockerfile; ///< Its steps come before the stage's.
        blueprint::Stage stage;
        bool namesInputs = false; ///< Otherwise its inputs are the usual lock files.
    };

    std::optional<policy::ImageName> image;
    std::vector<Part> parts; ///< The lowest first.
    std::vector<policy::PinnedRepository> repositories;
    /// The settings that change what the same steps would write.
    std::string circumstances;
    bool ownNetworkOnly = false;
};

/// Reads the settings as they are now. It blocks.
Result<Recipe> recipeFor(const supervisor::Services& services, supervisor::PolicyInputs inputs,
                         const sys::Caller& caller);

} // namespace paddock::blueprints
