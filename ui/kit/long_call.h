#pragma once

#include <QObject>

namespace paddock::ui {

/// The context of a call that the daemon cancels when the window goes. It lives until the reply, so that the
/// window can find it and ask before it closes.
class LongCall : public QObject {
    Q_OBJECT
public:
    using QObject::QObject;
};

} // namespace paddock::ui
