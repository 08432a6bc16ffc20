#pragma once

#include "core/files/tree/blobs.h"
#include "core/files/tree/intent.h"
#include "core/files/tree/tree.h"

namespace paddock::journal {

/// A sandbox's files.
struct Overlay {
    std::vector<std::string> layers; ///< Topmost first.
    tree::LockedFiles* locked = nullptr;
    /// The top folder of the mount, or -1 if the layers are not mounted and stay so. A mounted layer must
    /// not be written to.
    int mounted = -1;
};

/// Changes many files of a sandbox, all or none, whatever fails and whenever the process dies.
///
/// A Transaction cannot do this: what is begun through the mount has to be taken back in the layer, since
/// the mount may have gone by then. So steps are taken back by their contents, which the blobs must keep for
/// as long as one is pending. A file that the sandbox has changed in between keeps that change.
class Delivery {
public:
    /// `journal` is the path of a file that only this uses.
    Delivery(std::string journal, Overlay overlay, const Blobs& blobs, LastCommitted lastCommitted);

    /// Code::Conflict if, in a mount, a path does not hold its step's `before` as it is replaced.
    /// None may be pending.
    Result<> run(Steps steps, const Commit& commit);

    /// Whether an earlier run left anything.
    bool isPending() const;
    /// Forgets an earlier run if it counted as done, and returns whether it did. Touches no layer.
    Result<bool> forgetIfDone();
    /// The same, and takes back one that did not.
    Result<bool> recover();

private:
    Result<> write(const Steps& steps);
    Result<bool> rewriteIfOpen(tree::Root& mount, const Step& step);
    Result<> sync(const Steps& steps);
    Result<Steps> stepsBack(const Steps& steps);
    Result<> removeStaged();
    Result<> forget();
    /// Exists while the file at `path` is being rewritten in place, and may be cut short.
    std::string tornMark(const std::string& path) const;

    std::string m_journal;
    Overlay m_overlay;
    const Blobs& m_blobs;
    LastCommitted m_lastCommitted;
};

/// Whether a program is known to have this file of an upper layer open, or mapped, for writing. In doubt it
/// is not, so that the file is replaced in one step, and not rewritten in place.
bool isOpenForWriting(tree::Root& upper, const std::string& path);

} // namespace paddock::journal
