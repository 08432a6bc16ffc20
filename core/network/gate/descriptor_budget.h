#pragma once

#include <atomic>
#include <cstddef>

namespace paddock::gate {

/// How many more connections the descriptors of this process can carry. Thread-safe.
class DescriptorBudget {
public:
    explicit DescriptorBudget(std::size_t connections) : m_free(connections) {}

    /// Refuses a sandbox that already `has` as many as are left, so some always remain for the others.
    bool take(std::size_t has)
    {
        std::size_t free = m_free;
        while (free > has)
            if (m_free.compare_exchange_weak(free, free - 1))
                return true;
        return false;
    }

    void giveBack() { ++m_free; }

private:
    std::atomic<std::size_t> m_free;
};

} // namespace paddock::gate
