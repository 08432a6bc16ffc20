#include "core/supervisor/lifecycle/owners.h"

#include "core/base/loop/fd_watch.h"

#include <QPointer>
#include <QTimer>
#include <algorithm>
#include <csignal>

namespace paddock::supervisor {
namespace {

const std::string ownerNote = "owner/";
/// For a client whose process is not known.
constexpr std::chrono::seconds ownerPatience{10};

class ExitWatch : public QObject {
public:
    ExitWatch(QObject& parent, sys::UniqueFd process, std::function<void()> onExit)
        : QObject(&parent), m_process(std::move(process)),
          m_exited(m_process.get(), loop::FdWatch::Ready::ToRead, [this, onExit = std::move(onExit)] {
              m_exited.setEnabled(false);
              deleteLater();
              onExit();
          })
    {
        m_exited.setEnabled(true);
    }

private:
    sys::UniqueFd m_process;
    loop::FdWatch m_exited;
};

} // namespace

std::shared_ptr<void> noteOwner(Run& run, const std::string& session, int process)
{
    run.notes().keep(ownerNote + session, session, {process});
    return {&run, [alive = QPointer(&run), key = ownerNote + session](void*) {
                if (alive)
                    alive->notes().forget(key);
            }};
}

void awaitOwners(Run& run, QObject& context, const std::function<void(const SessionPtr&)>& giveUp)
{
    auto unowned = run.sessions();
    for (auto& [id, fds] : run.notes().recallAll<std::string>(ownerNote)) {
        const auto found = std::ranges::find(unowned, id, &session::Session::id);
        if (found == unowned.end() || fds.size() != 1) {
            run.notes().forget(ownerNote + id);
            continue;
        }
        new ExitWatch(context, std::move(fds[0]), [alive = QPointer(&run), session = *found, giveUp] {
            if (alive && session->awaitsReplay()) {
                alive->notes().forget(ownerNote + session->id());
                session->close(session::Stream::Stdin);
                session->signal(SIGHUP);
            }
            giveUp(session);
        });
        unowned.erase(found);
    }
    QTimer::singleShot(ownerPatience, &context,
                       [unowned, giveUp] { std::ranges::for_each(unowned, giveUp); });
}

} // namespace paddock::supervisor
