#pragma once

#include <QObject>
#include <functional>

namespace paddock::ui {

/// The context of a call that the daemon cancels when the window goes. It lives until the reply, so that the
/// window can find it and ask before it closes.
class LongCall : public QObject {
    Q_OBJECT
public:
    using QObject::QObject;
};

/// What makes such calls.
class CallCanceller {
public:
    virtual ~CallCanceller() = default;
    /// Asks the daemon to cancel the call that `context` waits for, or is about to make. Its callback then
    /// gets Code::Cancelled; or else `tooLate` runs, and the call ends as it would have.
    virtual void cancel(QObject* context, const std::function<void()>& tooLate) = 0;
};

} // namespace paddock::ui
