#pragma once

#include "core/supervisor/backend/runner_link.h"

#include <typeindex>

namespace paddock::supervisor {

/// The questions that one runner has open, and the features that answer them. It belongs to the main loop.
class RunQuestions : public std::enable_shared_from_this<RunQuestions> {
public:
    /// Held until the question is answered or withdrawn, or the run has ended. May be null.
    using Pending = std::shared_ptr<void>;

    /// One question's way back. Only the first answer counts.
    template <typename T>
    struct Asking {
        std::weak_ptr<RunQuestions> questions;
        std::uint64_t id;
        std::vector<std::vector<std::string>> ancestry;

        void answer(const typename T::Answer& answer, backend::Fds fds = {}) const
        {
            if (const auto open = questions.lock())
                open->answer(id, codec::encode(answer), std::move(fds));
        }
    };

    explicit RunQuestions(std::shared_ptr<backend::RunnerLink> runner) : m_runner(std::move(runner)) {}

    /// Each kind of question has one feature that serves it. The question is hostile.
    template <typename T>
    void serve(std::function<Pending(const T&, const Asking<T>&)> handler)
    {
        m_handlers[typeid(T)] = [this, handler = std::move(handler)](runner::Question& question) {
            return handler(std::get<T>(question.body),
                           {weak_from_this(), question.id, std::move(question.ancestry)});
        };
    }

    Result<> take(runner::Question question);
    void withdraw(std::uint64_t id);
    void withdrawAll();

private:
    struct Open {
        std::size_t bytes = 0;
        Pending pending;
    };

    void answer(std::uint64_t id, std::string bytes, backend::Fds fds);

    std::shared_ptr<backend::RunnerLink> m_runner;
    std::map<std::type_index, std::function<Pending(runner::Question&)>> m_handlers;
    std::map<std::uint64_t, Open> m_open;
    std::size_t m_openBytes = 0;
};

} // namespace paddock::supervisor
