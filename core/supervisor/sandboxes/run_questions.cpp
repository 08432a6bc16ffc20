#include "core/supervisor/sandboxes/run_questions.h"

namespace paddock::supervisor {

Result<> RunQuestions::take(runner::Question question)
{
    const auto handler = m_handlers.find(
        std::visit([](const auto& body) { return std::type_index(typeid(body)); }, question.body));
    const std::uint64_t id = question.id;
    if (handler == m_handlers.end() || m_open.size() >= runner::mostQuestions ||
        !m_open.try_emplace(id).second)
        return fail(Error::Code::Protocol, "a question that cannot be asked now");
    Pending pending = handler->second(question);
    if (const auto open = m_open.find(id); open != m_open.end())
        open->second = std::move(pending);
    return {};
}

void RunQuestions::answer(std::uint64_t id, std::string bytes, backend::Fds fds)
{
    if (const auto open = m_open.extract(id))
        m_runner->send(runner::Answer{id, std::move(bytes)}, std::move(fds));
}

// What was pending goes only after it has left the map, since its end may answer others.
void RunQuestions::withdraw(std::uint64_t id)
{
    std::ignore = m_open.extract(id);
}

void RunQuestions::withdrawAll()
{
    std::ignore = std::exchange(m_open, {});
}

} // namespace paddock::supervisor
