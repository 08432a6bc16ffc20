#include "core/features/record/terminal_recorder.h"

#include "core/api/types/run_events.h"
#include "core/base/digest/sha256.h"
#include "core/base/text/words.h"
#include "core/record/audit/frames.h"
#include "core/record/database/attachments.h"
#include "core/record/database/tables.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::audit {
namespace {

constexpr auto partTime = std::chrono::seconds(2);
constexpr std::size_t partBytes = 256 << 10;
/// The runner keeps each until it is written, and has only so much room.
constexpr std::size_t mostChunksInPart = 8192;
/// Output that follows more quickly than the eye is one frame.
constexpr std::int64_t frameMs = 15;
/// What a part's event and rows take besides its frames.
constexpr std::int64_t partOverhead = 400;

} // namespace

/// One terminal's recording.
class Recording : public QObject {
public:
    /// The record has the terminal's first `recorded` bytes already.
    Recording(database::Writer& writer, const supervisor::Sandbox& sandbox, session::Session& session,
              std::shared_ptr<std::int64_t> room, std::uint64_t recorded)
        : QObject(sandbox.run()), m_writer(writer), m_recorder(sandbox.recorder()), m_sandbox(sandbox.id()),
          m_session(session.id()), m_room(std::move(room)), m_started(session.started()), m_taken(recorded)
    {
        m_timer.setSingleShot(true);
        connect(&m_timer, &QTimer::timeout, this, &Recording::flush);
        connect(&session, &session::Session::chunk, this, [this, &session](const session::Chunk& chunk) {
            if (chunk.stream != session::Stream::Terminal || *m_room < 0)
                return;
            take(chunk);
            if (*m_room < 0)
                emit session.notice("this sandbox's record has " + text::showSize(mostRecordedBytes) +
                                    " of terminal output, and takes no more; all else is still recorded");
        });
        connect(&session, &session::Session::resized, this, [this](session::Size size) {
            closeFrame(m_recorder->settledLength(m_shown));
            m_shownAt = std::max(m_shownAt, text::nowMs() - m_started);
            appendFrame(m_part,
                        {'r', m_shownAt, std::to_string(size.cols) + 'x' + std::to_string(size.rows)});
            flushSoon();
        });
        // The runner forgets a command once its end is acknowledged, so that waits for the last part.
        connect(&session, &session::Session::finished, this, [this, &session] {
            m_receipts.push_back(session.endReceipt());
            end();
        });
        connect(sandbox.run(), &supervisor::Run::ended, this, &Recording::end);
    }

    void flush()
    {
        closeFrame(m_recorder->settledLength(m_shown));
        // A secret that overlaps itself can be repeated so that nothing is ever settled.
        if (m_shown.size() >= partBytes)
            closeFrame(m_shown.size());
        m_timer.stop();
        // What is not yet settled might stay so for ever, so its receipt goes too.
        auto receipts = std::make_shared<std::vector<backend::Receipt>>(std::exchange(m_receipts, {}));
        std::string part = std::exchange(m_part, {});
        // An earlier part may still be on its way to the disk.
        if (part.empty() || *m_room < 0)
            return m_writer.queueSpooled([receipts](database::Database&) { return Result<>(); });
        const std::int64_t size = std::ssize(part);
        *m_room -= size + partOverhead;
        if (*m_room < 0)
            return m_recorder->record(
                api::OutputLimitEvent{.session = m_session, .limit = mostRecordedBytes});
        const std::string hash = digest::sha256(part);
        m_writer.queueSpooled(database::saveAttachment(m_sandbox, hash, std::move(part)));
        m_recorder->recordUnmasked(
            api::OutputEvent{.session = m_session, .sha256 = hash, .bytes = size},
            {.stream = m_session, .position = m_taken - m_shown.size(), .receipt = std::move(receipts)});
    }

private:
    void take(const session::Chunk& chunk)
    {
        const std::uint64_t known = m_taken - std::min(m_taken, chunk.beforeOnTerminal);
        if (known >= chunk.bytes.size())
            return;
        if (const auto now = chunk.time - m_started; now - m_shownAt >= frameMs) {
            closeFrame(m_recorder->settledLength(m_shown));
            m_shownAt = now;
        }
        m_shown.append(chunk.bytes, known);
        m_taken = chunk.beforeOnTerminal + chunk.bytes.size();
        m_receipts.push_back(chunk.receipt);
        flushSoon();
    }

    void flushSoon()
    {
        if (m_part.size() + m_shown.size() >= partBytes || m_receipts.size() >= mostChunksInPart)
            flush();
        else if (!m_timer.isActive())
            m_timer.start(partTime);
    }

    void closeFrame(std::size_t length)
    {
        if (length > 0)
            appendFrame(m_part, {'o', m_shownAt, m_recorder->mask(m_shown.substr(0, length))});
        m_shown.erase(0, length);
    }

    void end()
    {
        closeFrame(m_shown.size());
        flush();
        deleteLater();
    }

    database::Writer& m_writer;
    std::shared_ptr<supervisor::Recorder> m_recorder;
    std::string m_sandbox;
    std::string m_session;
    std::shared_ptr<std::int64_t> m_room;
    std::int64_t m_started;
    std::uint64_t m_taken;
    std::vector<backend::Receipt> m_receipts;
    std::string m_shown; ///< Not yet masked.
    std::int64_t m_shownAt = 0;
    std::string m_part;
    QTimer m_timer{this};
};

TerminalRecorder::TerminalRecorder(supervisor::Services& services, supervisor::Registry& registry)
    : m_services(services)
{
    connect(&registry, &supervisor::Registry::runBegan, this, [this](const supervisor::SandboxPtr& sandbox) {
        connect(sandbox->run(), &supervisor::Run::sessionStarted, this,
                [this, owner = sandbox.get()](const supervisor::SessionPtr& session) {
                    if (const auto size = session->terminal())
                        start(*owner, *session, *size);
                });
    });
    connect(&registry, &supervisor::Registry::removed, this,
            [this](const supervisor::Sandbox& sandbox) { m_room.erase(sandbox.id()); });
}

void TerminalRecorder::start(const supervisor::Sandbox& sandbox, session::Session& session,
                             session::Size size)
{
    auto& room = m_room[sandbox.id()];
    if (!room) {
        room = std::make_shared<std::int64_t>(mostRecordedBytes);
        ignore(m_services.store.reader.run("SELECT sum(length(data) + ?) FROM attachments WHERE sandbox = ?",
                                           {partOverhead, sandbox.id()},
                                           [&](const database::Row& row) { *room -= row.number(0); }));
    }
    const auto recorded = session.isAdopted()
                              ? database::readPosition(m_services.store.reader, sandbox.id(), session.id())
                                    .value_or(std::nullopt)
                              : std::nullopt;
    if (!recorded)
        sandbox.recorder()->record(api::TerminalEvent{.session = session.id(),
                                                      .rows = size.rows,
                                                      .cols = size.cols,
                                                      .main = session.isMain(),
                                                      .version = Frame::version},
                                   {.stream = session.id()});
    std::erase_if(m_recordings, [](const auto& entry) { return entry.second.isNull(); });
    m_recordings.emplace(
        sandbox.id(), new Recording(*m_services.store.writer, sandbox, session, room, recorded.value_or(0)));
}

void TerminalRecorder::flush(const supervisor::Sandbox& sandbox)
{
    for (const auto& [id, recording] : m_recordings)
        if (recording && id == sandbox.id())
            recording->flush();
}

} // namespace paddock::audit
