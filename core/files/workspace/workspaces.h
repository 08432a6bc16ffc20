#pragma once

#include "core/base/sys/result.h"
#include "core/files/workspace/workspace.h"

#include <memory>
#include <mutex>

namespace paddock::workspace {

class Bases;

/// Every workspace of one state folder, and the frozen bases that they share.
///
/// Calls block. They may run at once on any threads, as long as no two name the same workspace.
class Workspaces {
public:
    /// `root` is a folder of its own, made when first needed. Only one Workspaces may use it at a time.
    explicit Workspaces(std::string root);
    ~Workspaces();

    /// Freezes `project`, a result of findProject(), and makes an empty upper layer on top. `id` is a
    /// file name. A failed or cancelled call leaves nothing behind.
    Result<Workspace> create(const std::string& id, const std::string& project, const Options& options = {},
                             const OnProgress& onProgress = {});
    /// Makes an empty upper layer on the very base of the workspace `source`, which may be in use. `prepare`
    /// runs before the new one can be opened. A failure leaves nothing behind.
    Result<Workspace> createLike(const std::string& id, const std::string& source,
                                 const std::function<Result<>(const Workspace&)>& prepare = {});
    /// Code::NotFound if there is none.
    Result<Workspace> open(const std::string& id) const;
    /// The overlay must no longer be in use. Also frees the layers that nothing else uses, except the
    /// project's newest, which make its next start quick. A missing workspace is success.
    Result<> remove(const std::string& id);
    /// Frees those newest layers too, where no workspace uses them: one project's, or with "" all.
    Result<> dropCaches(const std::string& project = {});

    std::vector<SharedLayer> layers();

    /// Call once at start-up, before anything else: removes every workspace that is not in `keep`, and
    /// whatever a crash left half made. Call review::recover() on each workspace that is kept.
    Result<> recover(const std::vector<std::string>& keep);

    /// The ids of all that are on disk, half made or not.
    Result<std::vector<std::string>> list() const;
    Result<std::string> folderOf(const std::string& id) const;

private:
    Result<> fill(Workspace& workspace, std::vector<std::string>& layers, const OnProgress& onProgress);
    /// Counts the uses of the layers on first use.
    Bases& bases();

    std::string m_root;
    std::once_flag m_counted;
    std::unique_ptr<Bases> m_bases;
};

} // namespace paddock::workspace
