#include "core/base/loop/token.h"

#include <QPointer>
#include <QTimer>

namespace paddock::loop {

Token whenReleased(QObject& context, std::function<void()> then,
                   std::optional<std::chrono::milliseconds> patience)
{
    const auto once = [pending = std::make_shared<std::function<void()>>(std::move(then))] {
        if (*pending)
            std::exchange(*pending, {})();
    };
    if (patience)
        QTimer::singleShot(*patience, &context, once);
    // Queued, since the last copy may go in a destructor, or while an exception unwinds.
    return {nullptr, [alive = QPointer(&context), once](void*) {
                if (alive)
                    QMetaObject::invokeMethod(alive, once, Qt::QueuedConnection);
            }};
}

} // namespace paddock::loop
