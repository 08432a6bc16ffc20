#pragma once

#include <functional>

class QSocketNotifier;

namespace paddock::loop {

/// Calls back on the main loop while a descriptor is ready. It may be destroyed from its own callback.
/// Destroy it before closing the descriptor.
class FdWatch {
public:
    enum class Ready { ToRead, ToWrite };

    FdWatch() = default;
    /// Starts disabled.
    FdWatch(int fd, Ready ready, std::function<void()> callback);
    FdWatch(const FdWatch&) = delete;
    FdWatch& operator=(FdWatch&& other) noexcept;
    ~FdWatch();

    void setEnabled(bool enabled);
    bool isEnabled() const;

private:
    QSocketNotifier* m_notifier = nullptr;
};

} // namespace paddock::loop
