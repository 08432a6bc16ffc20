#include "core/isolation/limits/freezer.h"

#include "core/isolation/limits/freezing.h"
#include "core/isolation/limits/processes.h"
#include "core/isolation/limits/tracer.h"

#include <chrono>
#include <csignal>
#include <unistd.h>

namespace paddock::limits {

Freezer::Freezer(sys::UniqueFd cgroup, sys::UniqueFd proc)
    : m_cgroup(std::move(cgroup)), m_proc(std::move(proc))
{}

Freezer::~Freezer() = default;

Result<Freezer::Hold> Freezer::hold()
{
    const std::scoped_lock lock(m_mutex);
    if (m_holds == 0 && !m_ended)
        if (auto frozen = freeze(); !frozen && !m_ended)
            return fail(frozen.error().during("pausing the sandbox"));
    ++m_holds;
    return Hold(this, [self = shared_from_this()](void*) {
        const std::scoped_lock releasing(self->m_mutex);
        if (--self->m_holds == 0)
            self->thaw();
    });
}

Result<> Freezer::freeze()
{
    if (!m_cgroup) {
        m_tracer = TRY(Tracer::hold(m_proc.get(), m_ended));
        return {};
    }
    TRY(cgroup::setFrozen(m_cgroup.get(), true));
    // A process that waits in the kernel, as for the user's answer, is never reported as frozen. It freezes
    // before it runs its program again.
    const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    while (!cgroup::isFrozen(m_cgroup.get()) && !m_ended && std::chrono::steady_clock::now() < patience)
        ::usleep(500);
    return {};
}

void Freezer::thaw()
{
    m_tracer.reset();
    if (m_cgroup)
        ignore(cgroup::setFrozen(m_cgroup.get(), false));
}

void Freezer::end()
{
    m_ended = true;
    const std::scoped_lock lock(m_mutex);
    if (m_holds > 0 && m_proc) {
        for (const auto& process : listProcesses(m_proc.get()))
            signalProcess(m_proc.get(), process, SIGKILL);
        thaw();
    }
    m_proc.reset();
    m_cgroup.reset();
}

} // namespace paddock::limits
