#pragma once

#include "core/base/sys/result.h"

#include <QCoreApplication>

/// Where an exception on the main loop ends.
namespace paddock::loop {

/// A QObject that is also this ends its own work when a callback of its own, or of a child, throws.
class Boundary {
public:
    virtual void abort(const Error& cause) = 0;

protected:
    ~Boundary() = default;
};

/// Runs `callback`. If that throws, the nearest Boundary from `owner` upwards is aborted. `owner` may be
/// null, and `callback` may destroy it.
void runFor(QObject* owner, const std::function<void()>& callback);

/// Delivers each event as runFor() its receiver, so that no exception leaves the main loop.
class Application : public QCoreApplication {
public:
    using QCoreApplication::QCoreApplication;

    bool notify(QObject* receiver, QEvent* event) override;
};

} // namespace paddock::loop
