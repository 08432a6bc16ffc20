#include "core/base/sys/cancellation.h"

namespace paddock::sys {
namespace {

thread_local const Cancellation* innermostCancellation = nullptr;

} // namespace

bool Cancellation::settleOn(State state) const
{
    auto found = State::Open;
    return m_state->compare_exchange_strong(found, state) || found == state;
}

bool Cancellation::request() const
{
    return settleOn(State::Requested);
}

bool Cancellation::isRequested() const
{
    return *m_state == State::Requested;
}

Result<> Cancellation::check() const
{
    if (isRequested())
        return fail(Error::Code::Cancelled, "cancelled; nothing was written");
    return {};
}

Result<> Cancellation::passPointOfNoReturn() const
{
    settleOn(State::TooLate);
    return check();
}

CancellationScope::CancellationScope(Cancellation cancellation)
    : m_cancellation(std::move(cancellation)), m_outer(std::exchange(innermostCancellation, &m_cancellation))
{}

CancellationScope::~CancellationScope()
{
    innermostCancellation = m_outer;
}

Result<> checkCancelled()
{
    return innermostCancellation ? innermostCancellation->check() : Result<>();
}

Result<> passPointOfNoReturn()
{
    return innermostCancellation ? innermostCancellation->passPointOfNoReturn() : Result<>();
}

} // namespace paddock::sys
