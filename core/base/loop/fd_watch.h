#pragma once

#include <functional>

class QObject;
class QSocketNotifier;

namespace paddock::loop {

/// Calls back on the main loop while a descriptor is ready. It may be destroyed from its own callback.
/// Destroy it before closing the descriptor.
class FdWatch {
public:
    enum class Ready { ToRead, ToWrite };

    FdWatch() = default;
    /// Starts disabled. The callback is run for `owner`; see runFor().
    FdWatch(int fd, Ready ready, std::function<void()> callback, QObject* owner = nullptr);
    FdWatch(const FdWatch&) = delete;
    FdWatch& operator=(FdWatch&& other) noexcept;
    ~FdWatch();

    void setEnabled(bool enabled);
    bool isEnabled() const;

private:
    QSocketNotifier* m_notifier = nullptr;
};

} // namespace paddock::loop
