#include "core/supervisor/runner/holds.h"

#include "core/base/sys/exceptions.h"

namespace paddock::runner {

void Holds::set(Key key, bool held, OnDone done)
{
    m_steps.push_back({key, held, std::move(done)});
    if (m_steps.size() == 1)
        next();
}

void Holds::releaseAll(Reason reason)
{
    std::vector<Key> keys;
    keys.reserve(m_holds.size() + m_steps.size());
    for (const auto& [key, hold] : m_holds)
        keys.push_back(key);
    for (const auto& step : m_steps)
        keys.push_back(step.key);
    for (const auto& key : keys)
        if (key.first == reason)
            set(key, false);
}

void Holds::next()
{
    const Step& step = m_steps.front();
    if (!step.held)
        m_holds.erase(step.key);
    if (!step.held || m_holds.contains(step.key))
        return conclude({});
    m_thread = std::thread([this, key = step.key] {
        m_loop.post([this, key, hold = sys::catching([this] { return m_freezer->hold(); })] {
            m_thread.join();
            if (hold)
                m_holds[key] = *hold;
            conclude(hold ? Result<>() : fail(hold.error()));
        });
    });
}

void Holds::conclude(const Result<>& outcome)
{
    // It stays first while its caller is told, so that steps which that adds only queue.
    if (const OnDone done = m_steps.front().done)
        done(outcome);
    m_steps.pop_front();
    if (!m_steps.empty())
        next();
}

} // namespace paddock::runner
