#pragma once

#include "core/base/loop/fd_watch.h"
#include "core/base/loop/workers.h"
#include "core/base/sys/process.h"

#include <QTimer>
#include <array>
#include <chrono>
#include <memory>

namespace paddock::ask {

/// A program outside the sandbox, with no input and no terminal. Its session and descendants are killed when
/// it ends, when its time is up, when this is destroyed, and when this process dies.
class HostProcess : public QObject {
public:
    struct Stream {
        std::string bytes;
        bool truncated = false;
    };
    struct Ended {
        int status = 0;
        bool timedOut = false;
        Stream output;
        Stream errors;
    };
    struct Bounds {
        std::chrono::milliseconds time;
        std::size_t bytes; ///< Of each stream. The rest is read and dropped.
    };

    /// The program's parent, paddock-host-command, which does the killing once the lifeline closes.
    struct Parent {
        sys::Child child;
        sys::UniqueFd lifeline;
        ~Parent();
    };
    struct Spawned {
        std::unique_ptr<Parent> parent;
        std::array<sys::UniqueFd, 2> pipes;
    };
    /// It waits for the program's folder and file, and so is for a worker.
    static Result<Spawned> spawn(sys::SpawnOptions options);
    /// `done` runs once, unless `parent` is destroyed first. The object deletes itself afterwards.
    static HostProcess* follow(QObject* parent, Spawned spawned, Bounds bounds,
                               std::function<void(Ended)> done);

    void kill() const;

private:
    struct Reader {
        sys::UniqueFd pipe;
        loop::FdWatch watch;
        Stream stream;
    };
    using QObject::QObject;
    /// False when there is nothing more for now.
    bool read(Reader& reader) const;
    void finish();

    std::unique_ptr<Parent> m_parent;
    loop::FdWatch m_ended;
    std::array<Reader, 2> m_readers;
    QTimer m_deadline;
    std::size_t m_mostBytes = 0;
    bool m_timedOut = false;
    std::function<void(Ended)> m_done;
};

} // namespace paddock::ask
