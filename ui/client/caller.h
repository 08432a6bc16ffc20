#pragma once

#include "core/api/types/context.h"
#include "core/base/sys/process.h"

#include <QObject>
#include <functional>
#include <optional>

namespace paddock::ui {

/// The variables that the user's login shell sets up on top of `own`, or just `own` if the shell fails or
/// takes more than `timeoutMs`. The shell runs in the home, so that no file of a project runs on the host.
sys::Environment loginEnvironment(const sys::Environment& own, int timeoutMs);

/// Makes the `context` of API calls. A desktop launcher lacks what the user's profile sets, such as
/// nvm's PATH, so the login shell is asked once, in the background.
class Caller : public QObject {
    Q_OBJECT
public:
    explicit Caller(QObject* parent = nullptr);

    /// Calls `use` with the context for `folder`: at once if the shell has answered,
    /// else when it has, unless `owner` is destroyed first.
    void withContext(const std::string& folder, QObject* owner, std::function<void(const api::Context&)> use);

signals:
    void ready();

private:
    std::optional<sys::Environment> m_environment;
    unsigned m_umask;
};

} // namespace paddock::ui
