#pragma once

#include "core/supervisor/sandboxes/run.h"

namespace paddock::supervisor {

/// What one feature keeps for each run. A `T` lasts until its sandbox has let go of that run. If it has a
/// method `end()`, that is called first.
template <typename T>
class PerRun {
public:
    /// Null if `run` is null, or has none.
    T* find(const Run* run) const
    {
        const auto found = m_items.find(run);
        return found == m_items.end() ? nullptr : found->second.lock().get();
    }

    T& add(Run& run, std::unique_ptr<T> item)
    {
        std::erase_if(m_items, [](const auto& entry) { return entry.second.expired(); });
        const std::shared_ptr<T> shared(item.release(), [](T* ended) {
            const std::unique_ptr<T> owned(ended);
            if constexpr (requires { ended->end(); })
                ignore(sys::catching([&] { ended->end(); }));
        });
        m_items.insert_or_assign(&run, shared);
        run.keep(shared);
        return *shared;
    }

private:
    std::map<const Run*, std::weak_ptr<T>> m_items;
};

} // namespace paddock::supervisor
