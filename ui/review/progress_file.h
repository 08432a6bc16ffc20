#pragma once

#include "ui/review/progress.h"

#include <functional>

class QObject;

namespace paddock::ui {

/// Where the window keeps one sandbox's Progress. All files are read and written in the order of the calls,
/// off the GUI thread, and what is queued is finished before the program ends.
class ProgressFile {
public:
    ProgressFile(const std::string& stateFolder, const QString& sandbox);

    const QString& path() const { return m_path; }

    /// The callbacks run on the GUI thread, unless `context` has gone.
    void load(const QString& identity, QObject* context,
              const std::function<void(const Progress&)>& done) const;
    void save(const QString& identity, const Progress& progress, QObject* context,
              const std::function<void()>& failed) const;
    void remove() const;

private:
    QString m_path;
};

} // namespace paddock::ui
