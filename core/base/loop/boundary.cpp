#include "core/base/loop/boundary.h"

#include "core/base/sys/exceptions.h"

#include <QPointer>

namespace paddock::loop {

void runFor(QObject* owner, const std::function<void()>& callback)
{
    const QPointer alive(owner);
    const auto ran = sys::catching(callback);
    if (ran)
        return;
    for (QObject* object = alive; object; object = object->parent())
        if (auto* boundary = dynamic_cast<Boundary*>(object))
            return ignore(sys::catching([&] { boundary->abort(ran.error()); }));
}

bool Application::notify(QObject* receiver, QEvent* event)
{
    // These also reach an object that is being destroyed, to which no QPointer can be made.
    if (event->type() == QEvent::ChildAdded || event->type() == QEvent::ChildRemoved)
        return QCoreApplication::notify(receiver, event);
    bool handled = false;
    runFor(receiver, [&] { handled = QCoreApplication::notify(receiver, event); });
    return handled;
}

} // namespace paddock::loop
