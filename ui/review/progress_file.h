#pragma once

#include "core/api/types/sandbox.h"
#include "ui/review/progress.h"

#include <functional>

class QObject;

namespace paddock::ui {

/// Where the window keeps one sandbox's Progress. All files are read and written in the order of the calls,
/// off the GUI thread, and what is queued is finished before the program ends.
class ProgressFile {
public:
    /// load() takes over the file that the sandbox had under an earlier name.
    ProgressFile(const std::string& stateFolder, const api::Sandbox& sandbox, const QString& work);

    /// Removes the files under that name, but for those of a sandbox that lives on in `listed`.
    static void removeAll(const std::string& stateFolder, const std::string& name,
                          const std::vector<api::Sandbox>& listed);

    const QString& path() const { return m_path; }

    /// The callbacks run on the GUI thread, unless `context` has gone.
    void load(const QString& identity, QObject* context,
              const std::function<void(const Progress&)>& done) const;
    void save(const QString& identity, const Progress& progress, QObject* context,
              const std::function<void()>& failed) const;

private:
    QString m_path;
};

} // namespace paddock::ui
