#pragma once

#include "core/api/types/policy.h"
#include "core/policy/model/origin.h"

namespace paddock::features {

/// The API names only those layers of a policy that have a file.
constexpr policy::Layer layerOf(api::PolicyLayer layer)
{
    switch (layer) {
    case api::PolicyLayer::Repository:
        return policy::Layer::Repository;
    case api::PolicyLayer::Project:
        return policy::Layer::Project;
    case api::PolicyLayer::Global:
        break;
    }
    return policy::Layer::Global;
}

} // namespace paddock::features
