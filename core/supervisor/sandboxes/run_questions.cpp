#include "core/supervisor/sandboxes/run_questions.h"

namespace paddock::supervisor {
namespace {

/// For all the questions that one runner has open. Their number alone would let it fill the daemon's memory.
constexpr std::size_t mostQuestionBytes = 128 << 20;

} // namespace

Result<> RunQuestions::take(runner::Question question)
{
    const auto handler = m_handlers.find(
        std::visit([](const auto& body) { return std::type_index(typeid(body)); }, question.body));
    const std::uint64_t id = question.id;
    const std::size_t bytes = codec::encode(question).size();
    if (handler == m_handlers.end() || m_open.size() >= runner::mostQuestions ||
        m_openBytes + bytes > mostQuestionBytes || !m_open.try_emplace(id, Open{bytes}).second)
        return fail(Error::Code::Protocol, "a question that cannot be asked now");
    m_openBytes += bytes;
    Pending pending = handler->second(question);
    if (const auto open = m_open.find(id); open != m_open.end())
        open->second.pending = std::move(pending);
    return {};
}

void RunQuestions::answer(std::uint64_t id, std::string bytes, backend::Fds fds)
{
    if (m_open.contains(id))
        m_runner->send(runner::Answer{id, std::move(bytes)}, std::move(fds));
    withdraw(id);
}

// What was pending goes only after it has left the map, since its end may answer others.
void RunQuestions::withdraw(std::uint64_t id)
{
    if (const auto open = m_open.extract(id))
        m_openBytes -= open.mapped().bytes;
}

void RunQuestions::withdrawAll()
{
    m_openBytes = 0;
    std::ignore = std::exchange(m_open, {});
}

} // namespace paddock::supervisor
