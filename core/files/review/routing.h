#pragma once

#include "core/files/review/access.h"
#include "core/files/review/context.h"
#include "core/files/review/review.h"

/// A review covers the project and its siblings, each with a Context of its own. Clients know a sibling's
/// files by paths such as "../lib/x.c". These take such paths apart, and put them together.
namespace paddock::review {

/// The review itself, whose context is the project's, and then one for each sibling.
Result<std::vector<Review*>> repositoriesOf(Review& review);

struct Routed {
    Review* review;
    std::string path; ///< From the top of that repository, which itself is ".".
};
Result<Routed> route(Review& review, const std::string& path);

struct Share {
    Review* review;
    Selection selection;
    std::shared_ptr<const Access> access; ///< After withAccess().
};
/// The repositories that a selection is about, in order. "." is the project, and ".." all of them.
Result<std::vector<Share>> divide(Review& review, const Selection& selection);
/// Those that bear on one repository. "." counts for all.
Resolutions resolutionsIn(const Context& repository, const Resolutions& resolutions);

/// The way into one repository of a sandbox, given that into its project.
Result<std::shared_ptr<const Access>> accessTo(const Context& repository, const Access& toProject);
Result<std::vector<Share>> withAccess(std::vector<Share> shares, const Access& toProject);

void addPaths(std::vector<std::string>& all, const Context& repository,
              const std::vector<std::string>& paths);
void addNotes(std::vector<std::string>& all, const Context& repository,
              const std::vector<std::string>& notes);
void addOutcome(Exported& all, const Context& repository, const Exported& outcome);

/// An error gets the name of the sibling that it is about.
template <typename T>
Result<T> about(const Context& repository, Result<T> result)
{
    return result ? std::move(result) : fail(repository.named(result.error()));
}

} // namespace paddock::review
