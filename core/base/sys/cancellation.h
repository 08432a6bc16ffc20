#pragma once

#include "core/base/sys/result.h"

#include <atomic>
#include <memory>

namespace paddock::sys {

/// Lets one thread call off another's work, up to that work's point of no return. Copies share one state.
/// Exactly one of request() and passPointOfNoReturn() wins, so work that was called off has changed nothing,
/// and work that has begun to change things finishes.
class Cancellation {
public:
    /// False if it is too late.
    bool request() const;
    bool isRequested() const;
    /// Code::Cancelled if it was requested.
    Result<> check() const;
    /// The same, and on success no later request counts.
    Result<> passPointOfNoReturn() const;

private:
    enum class State { Open, Requested, TooLate };
    bool settleOn(State state) const;

    std::shared_ptr<std::atomic<State>> m_state = std::make_shared<std::atomic<State>>(State::Open);
};

/// While it lives, the functions below follow this cancellation on this thread. That reaches the loops
/// that copy, hash, scan and wait for programs, however deep they lie.
class CancellationScope {
public:
    /// One made from a new Cancellation shields work that must finish, such as taking something back.
    explicit CancellationScope(Cancellation cancellation = {});
    ~CancellationScope();
    CancellationScope(const CancellationScope&) = delete;
    CancellationScope& operator=(const CancellationScope&) = delete;

private:
    Cancellation m_cancellation;
    const Cancellation* m_outer;
};

/// Outside any scope these succeed.
Result<> checkCancelled();
/// Call before the first change that a failure would not take back.
Result<> passPointOfNoReturn();

/// How long a wait may go without checkCancelled().
constexpr int cancellationPollMs = 50;

} // namespace paddock::sys
