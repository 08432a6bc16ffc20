#pragma once

#include "core/supervisor/runner/parts.h"

namespace paddock::runner {

/// Holds each program that starts against the policy's `[commands]`.
class CommandRules {
public:
    explicit CommandRules(Parts parts) : m_parts(parts) {}

    void set(const policy::Policy::Commands& rules);
    void setMasks(text::Masks masks);

private:
    struct Held {
        HeldCommand caught;
        std::shared_ptr<sys::UniqueFd> pidFd;
        Watch gone;
        std::uint64_t question = 0;
    };

    // On the watcher's thread.
    watch::ExecDecision decide(const policy::Policy::Commands& rules, const watch::Attempt& attempt);
    watch::ExecDecision deny(const HeldCommand& caught, const std::string& rule);

    void hold(std::uint64_t attempt, HeldCommand caught, std::shared_ptr<sys::UniqueFd> pidFd);
    void release(std::uint64_t attempt, const Verdict& verdict);

    Parts m_parts;
    std::mutex m_mutex; ///< For the masks.
    text::Masks m_masks;
    std::map<std::uint64_t, Held> m_held;
};

} // namespace paddock::runner
