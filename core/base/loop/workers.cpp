#include "core/base/loop/workers.h"

namespace paddock::loop {
namespace {

void runAndDestroy(Task& task)
{
    ignore(sys::catching(std::exchange(task, {})));
}

} // namespace

Workers::Workers()
{
    // Workers mostly wait for the disk, and one sandbox's long copy must not hold up another's start.
    m_pool.setMaxThreadCount(256);
    m_pool.setExpiryTimeout(10000);
}

Workers::~Workers()
{
    waitForAll();
}

void Workers::toMain(Task task)
{
    // Qt copies the function, and this thread's copy may outlast the call. What the task holds must end
    // there.
    QMetaObject::invokeMethod(
        &m_main, [shared = std::make_shared<Task>(std::move(task))] { runAndDestroy(*shared); },
        Qt::QueuedConnection);
}

void Workers::start(Task task)
{
    m_pool.start([shared = std::make_shared<Task>(std::move(task))] { runAndDestroy(*shared); });
}

void Strand::start(Task task)
{
    const std::scoped_lock lock(m_line->mutex);
    m_line->tasks.push_back(std::move(task));
    if (m_line->tasks.size() > 1)
        return;
    m_workers.start([line = m_line] {
        std::unique_lock running(line->mutex);
        for (; !line->tasks.empty(); line->tasks.pop_front()) {
            Task next = std::move(line->tasks.front());
            running.unlock();
            runAndDestroy(next);
            running.lock();
        }
    });
}

} // namespace paddock::loop
