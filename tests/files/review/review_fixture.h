#pragma once

#include "core/base/sys/files.h"
#include "core/files/review/review.h"
#include "tests/support/overlay/project_fixture.h"

namespace paddock::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// One sandbox's workspace and its review.
class ReviewFixture : public ProjectFixture {
protected:
    void start(const workspace::Options& options = {})
    {
        box = freeze(options);
        reopen();
    }
    /// As a new daemon would.
    void reopen() { review = std::make_unique<review::Review>(box, lockedFiles()); }
    std::string inside(const std::string& script) const { return shellInside(box, script); }

    /// Such as "modified a" and "renamed a b", with "!" after what is not selected.
    std::vector<std::string> listed() const
    {
        std::vector<std::string> lines;
        for (const auto& change : must(review->changes()).changes)
            lines.push_back(std::string(statusName(change.status)) + ' ' +
                            (change.oldPath.empty() ? "" : change.oldPath + ' ') + change.path +
                            (change.selected ? "" : " !"));
        return lines;
    }

    static review::Selection named(const std::vector<std::string>& paths)
    {
        review::Selection selection;
        selection.files.emplace();
        for (const auto& path : paths)
            selection.files->push_back({path});
        return selection;
    }

    Result<review::Exported> exportAll(const review::Resolutions& resolutions = {}) const
    {
        return review->exportChanges({.resolutions = resolutions});
    }

    /// Also these paths, which a plain export holds back, as it does deletions in a project without git.
    Result<review::Exported> exportAllWith(std::vector<std::string> paths,
                                           const review::Resolutions& resolutions = {}) const
    {
        paths.emplace_back(".");
        return review->exportChanges({named(paths), resolutions});
    }

    workspace::Workspace box;
    std::unique_ptr<review::Review> review;
};

} // namespace paddock::test
