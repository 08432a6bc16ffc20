#pragma once

#include "core/base/sys/places.h"

#include <QJsonObject>
#include <functional>
#include <optional>

class QObject;

namespace paddock::ui {

/// The right to be the one window of a daemon on this display. It is a lock that the kernel lets go of when
/// the process ends, so a crash leaves nothing in the way.
class Instance {
public:
    /// If there is a window already, hands `message` to it and returns nothing. Fails if that window does
    /// not take it in time. Where no lock can be made, every window is the first. It needs no QApplication.
    static Result<std::optional<Instance>> claim(const sys::Places& places, const QJsonObject& message,
                                                 int timeoutMs = 15000);

    /// Calls `take` with each message of a later start, while `context` lives.
    void serve(QObject* context, const std::function<void(const QJsonObject&)>& take);

private:
    sys::UniqueFd m_lock;
    sys::UniqueFd m_listener;
};

} // namespace paddock::ui
