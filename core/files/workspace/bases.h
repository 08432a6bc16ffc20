#pragma once

#include "core/files/workspace/survey.h"

#include <map>
#include <memory>
#include <mutex>

namespace paddock::workspace {

/// A frozen copy of a project.
struct Base {
    std::vector<std::string> layers; ///< Names, topmost first.
    std::vector<HiddenFile> hidden;
    std::vector<std::string> notices;
};

/// The layers that workspaces share, and who uses them. Safe on any thread.
///
/// A family is a project with one set of hiding rules. It has full layers and deltas on them, each in
/// "<family>/<layer>/tree" beside its manifest. The file "newest" names the last base made, which counts
/// as a use, so that it serves as a cache. The folder "memory" beside it has what the survey remembers.
class Bases {
public:
    explicit Bases(std::string root) : m_root(std::move(root)) {}

    /// Call first, with one name for each use by a workspace. With `tidy`, removes every other layer.
    void adopt(const std::vector<std::string>& used, bool tidy);

    /// A base that shows the project as it is now. The caller has to release() its layers.
    Result<Base> freeze(const std::string& project, const Options& options, const OnProgress& onProgress);
    /// One more use of layers that are in use, to be released too. False if they have gone.
    bool share(const std::vector<std::string>& layers);
    /// Removes the layers that nothing else uses.
    Result<> release(const std::vector<std::string>& layers);
    /// Drops the cached bases whose full layer no workspace uses: a project's, or with "" all.
    Result<> dropUnused(const std::string& project);

    std::vector<SharedLayer> list();

    std::string treeOf(const std::string& layer) const { return m_root + '/' + layer + "/tree"; }

private:
    struct Family {
        std::timed_mutex building; ///< Also guards `newest`.
        std::vector<std::string> newest;
    };

    Family& familyOf(const std::string& name);
    void acquire(const std::vector<std::string>& layers);
    std::string manifestOf(const std::string& layer) const { return m_root + '/' + layer + "/manifest"; }
    Result<> renew(const std::string& name, const std::string& project, const Options& options, Survey& found,
                   const OnProgress& onProgress);
    /// Removes a family's "newest" and "memory".
    Result<> forget(const std::string& family) const;
    bool survivedReboot(const std::vector<std::string>& layers) const;

    std::string m_root;
    std::mutex m_mutex;
    std::map<std::string, Family> m_families;
    std::map<std::string, int> m_uses;
};

} // namespace paddock::workspace
