#pragma once

#include "core/api/types/policy_edit.h"
#include "core/base/sys/places.h"
#include "core/isolation/rootfs/plan.h"
#include "core/policy/model/policy.h"
#include "core/supervisor/approvals/grants.h"

/// "Would this be allowed?", answered for a sandbox that is not started, by the code that would decide in
/// it. Every call blocks.
namespace paddock::preview {

struct Premise {
    policy::Policy policy;
    sys::Caller caller;
    std::string project;
    sys::Places places;
    std::vector<approvals::Grant> grants; ///< The user's answers that hold in the whole project.
    bool hasImage = false;
};

using Answer = api::PolicyPreview::Answer;
using Verdict = api::PreviewVerdict;

/// A host with an optional port, or a URL, which may follow a method. No name is looked up.
Result<Answer> aboutHost(const Premise& premise, std::string_view written);
Result<Answer> aboutCommand(const Premise& premise, const std::vector<std::string>& argv);
/// `scratch` is a path that is not in use, and is gone again afterwards.
Result<Answer> aboutPath(const Premise& premise, std::string_view written, rootfs::Planner& planner,
                         const std::string& scratch);

} // namespace paddock::preview
