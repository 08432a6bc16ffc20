#include "core/base/text/words.h"
#include "core/supervisor/protocol/wording.h"
#include "core/supervisor/sandboxes/activity.h"
#include "core/supervisor/sandboxes/run.h"

#include <algorithm>

namespace paddock::supervisor {

/// What a run does with one message of its runner. None of it is believed beyond that sandbox's own affairs.
class RunMessages {
public:
    RunMessages(Run& run, const backend::Receipt& receipt) : m_run(run), m_receipt(receipt) {}

    Result<> operator()(runner::Report& report)
    {
        const auto now = text::nowMs();
        // The runner's time is the one to compare with a file's, but it may not backdate what is new.
        constexpr std::int64_t longestWayMs = 60'000;
        m_time =
            std::clamp(report.time, report.number <= m_run.m_spooledReport ? 1 : now - longestWayMs, now);
        m_number = report.number;
        if (report.number > m_run.m_recordedReport)
            m_source = {m_run.id(), report.number, m_time, m_receipt};
        m_run.m_dormant = false;
        std::visit([this](auto& body) { this->take(body); }, report.body);
        return {};
    }

    Result<> operator()(runner::Question& question) const
    {
        return m_run.m_questions->take(std::move(question));
    }
    Result<> operator()(const runner::Presence& presence) const { return m_run.adoptCommands(presence); }
    /// The link has those.
    Result<> operator()(const runner::Reply& /*reply*/) const
    {
        return fail(Error::Code::Protocol, "a stray reply");
    }

    Result<> operator()(const runner::Withdrawn& withdrawn) const
    {
        m_run.m_questions->withdraw(withdrawn.question);
        return {};
    }

    Result<> operator()(const runner::CommandNote& note) const
    {
        if (const auto found = m_run.m_commands.find(note.command); found != m_run.m_commands.end())
            found->second.session->take(note);
        return {};
    }

    Result<> operator()(const runner::Visited& visit) const
    {
        emit m_run.visited(visit.hostPort);
        return {};
    }

    Result<> operator()(const runner::Ending& /*ending*/) const
    {
        m_run.beginEnding(EndReason::Interrupted);
        return {};
    }

private:
    /// Those that are only for the record.
    template <typename Event>
    void take(const Event& event) const
    {
        if (m_source)
            recordActivity(*m_run.m_setup.recorder, event, *m_source);
    }

    void take(const limits::Alert& alert) const
    {
        if (m_source)
            m_run.m_setup.recorder->record(runner::eventOf(alert), *m_source);
        emit m_run.alerted(alert);
    }

    void take(const runner::TokensUsed& use) const { emit m_run.tokensUsed(use, m_receipt); }
    void take(const runner::SecretUsed& use) const { emit m_run.secretUsed(use); }
    void take(const runner::HookReport& report) const
    {
        emit m_run.hookReported(report, {m_run.id(), m_number, m_time, m_receipt}, !m_source);
    }
    void take(runner::CommandEnded& ended) const { m_run.endCommand(std::move(ended), m_receipt); }

    void take(runner::Output& output) const
    {
        if (const SessionPtr session = startedSession(output.command);
            session && output.stream != session::Stream::Stdin)
            session->take(session::Chunk{std::move(output), m_time, m_receipt});
    }

    void take(const runner::Resized& resized) const
    {
        if (const SessionPtr session = startedSession(resized.command))
            session->noteResized(resized.size);
    }

    void take(const runner::RunEnded& ended) const
    {
        m_run.beginEnding(ended.reason);
        if (auto& ending = m_run.m_ending; ending && !ending->failure)
            std::tie(ending->reason, ending->failure) = std::pair(ended.reason, ended.failure);
        m_run.m_lastReports.push_back(m_receipt);
        m_run.finish();
    }

    SessionPtr startedSession(std::uint32_t command) const
    {
        const auto found = m_run.m_commands.find(command);
        return found != m_run.m_commands.end() && found->second.hasStarted ? found->second.session : nullptr;
    }

    Run& m_run;
    const backend::Receipt& m_receipt;
    std::int64_t m_time = 0;
    std::uint64_t m_number = 0;
    std::optional<database::Source> m_source; ///< Empty if an earlier daemon has recorded it.
};

Result<> Run::handle(runner::Message& message, const backend::Receipt& receipt)
{
    return std::visit(RunMessages(*this, receipt), message);
}

} // namespace paddock::supervisor
