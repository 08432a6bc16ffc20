#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace paddock::review {

/// A worker's answers, by the hashes of what it was given. A comparison of two points keeps nothing from one
/// call to the next, so these belong to the process. Thread-safe.
template <typename T>
class AnswerCache {
public:
    std::shared_ptr<const T> find(const std::string& key)
    {
        const std::scoped_lock lock(m_mutex);
        const auto known = m_answers.find(key);
        return known == m_answers.end() ? nullptr : known->second;
    }

    /// `bytes` is about what the answer takes. All are forgotten when they take too much.
    std::shared_ptr<const T> keep(const std::string& key, T answer, std::size_t bytes)
    {
        constexpr std::size_t mostBytes = 16 << 20;
        constexpr std::size_t overhead = 512;
        const std::scoped_lock lock(m_mutex);
        if (m_bytes += bytes + overhead; m_bytes > mostBytes) {
            m_answers.clear();
            m_bytes = bytes;
        }
        return m_answers[key] = std::make_shared<const T>(std::move(answer));
    }

private:
    std::mutex m_mutex;
    std::map<std::string, std::shared_ptr<const T>> m_answers;
    std::size_t m_bytes = 0;
};

} // namespace paddock::review
