#include "core/features/record/terminal_recorder.h"

#include "core/api/types/events.h"
#include "core/base/digest/sha256.h"
#include "core/base/text/words.h"
#include "core/record/audit/frames.h"
#include "core/record/database/attachments.h"
#include "core/supervisor/sandboxes/run.h"

#include <QElapsedTimer>

namespace paddock::audit {
namespace {

constexpr auto partTime = std::chrono::seconds(2);
constexpr std::size_t partBytes = 256 << 10;
/// Output that follows more quickly than the eye is one frame.
constexpr std::int64_t frameMs = 15;
/// What a part's event and rows take besides its frames.
constexpr std::int64_t partOverhead = 400;

} // namespace

/// One terminal's recording.
class Recording : public QObject {
public:
    Recording(database::Writer& writer, const supervisor::Sandbox& sandbox, session::Session& session,
              std::shared_ptr<std::int64_t> room)
        : QObject(sandbox.run()), m_writer(writer), m_recorder(sandbox.recorder()), m_sandbox(sandbox.id()),
          m_session(session.id()), m_room(std::move(room))
    {
        m_clock.start();
        m_timer.setSingleShot(true);
        connect(&m_timer, &QTimer::timeout, this, &Recording::flush);
        connect(&session, &session::Session::output, this,
                [this, &session](session::Stream stream, const std::string& bytes) {
                    if (stream != session::Stream::Terminal || *m_room < 0)
                        return;
                    take(bytes);
                    if (*m_room < 0)
                        emit session.notice(
                            "this sandbox's record has " + text::showSize(mostRecordedBytes) +
                            " of terminal output, and takes no more; all else is still recorded");
                });
        connect(&session, &session::Session::resized, this, [this](session::Size size) {
            closeFrame(m_recorder->settledLength(m_shown));
            appendFrame(m_part, {'r', m_clock.elapsed(),
                                 std::to_string(size.cols) + 'x' + std::to_string(size.rows)});
            m_shownAt = m_clock.elapsed();
            flushSoon();
        });
        connect(&session, &session::Session::finished, this, &Recording::end);
        connect(sandbox.run(), &supervisor::Run::ended, this, &Recording::end);
    }

    void flush()
    {
        closeFrame(m_recorder->settledLength(m_shown));
        // A secret that overlaps itself can be repeated so that nothing is ever settled.
        if (m_shown.size() >= partBytes)
            closeFrame(m_shown.size());
        m_timer.stop();
        std::string part = std::exchange(m_part, {});
        if (part.empty() || *m_room < 0)
            return;
        const std::int64_t size = std::ssize(part);
        *m_room -= size + partOverhead;
        if (*m_room < 0)
            return m_recorder->record(
                api::OutputLimitEvent{.session = m_session, .limit = mostRecordedBytes});
        const std::string hash = digest::sha256(part);
        m_writer.queue(database::saveAttachment(m_sandbox, hash, std::move(part)));
        m_recorder->recordUnmasked(api::OutputEvent{.session = m_session, .sha256 = hash, .bytes = size});
    }

private:
    void take(const std::string& bytes)
    {
        if (const auto now = m_clock.elapsed(); now - m_shownAt >= frameMs) {
            closeFrame(m_recorder->settledLength(m_shown));
            m_shownAt = now;
        }
        m_shown += bytes;
        flushSoon();
    }

    void flushSoon()
    {
        if (m_part.size() + m_shown.size() >= partBytes)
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
    std::string m_shown; ///< Not yet masked.
    std::int64_t m_shownAt = 0;
    std::string m_part;
    QElapsedTimer m_clock;
    QTimer m_timer{this};
};

TerminalRecorder::TerminalRecorder(supervisor::Services& services, supervisor::Registry& registry)
    : m_services(services)
{
    connect(&registry, &supervisor::Registry::runBegan, this, [this](const supervisor::SandboxPtr& sandbox) {
        connect(sandbox->run(), &supervisor::Run::sessionStarted, this,
                [this, owner = sandbox.get()](session::Session& session, bool main) {
                    if (session.screen())
                        start(*owner, session, main);
                });
    });
    connect(&registry, &supervisor::Registry::removed, this,
            [this](const supervisor::Sandbox& sandbox) { m_room.erase(sandbox.id()); });
}

void TerminalRecorder::start(const supervisor::Sandbox& sandbox, session::Session& session, bool main)
{
    auto& room = m_room[sandbox.id()];
    if (!room) {
        room = std::make_shared<std::int64_t>(mostRecordedBytes);
        ignore(m_services.store.reader.run("SELECT sum(length(data) + ?) FROM attachments WHERE sandbox = ?",
                                           {partOverhead, sandbox.id()},
                                           [&](const database::Row& row) { *room -= row.number(0); }));
    }
    sandbox.recorder()->record(api::TerminalEvent{.session = session.id(),
                                                  .rows = session.screen()->rows(),
                                                  .cols = session.screen()->cols(),
                                                  .main = main,
                                                  .version = Frame::version});
    std::erase_if(m_recordings, [](const auto& entry) { return entry.second.isNull(); });
    m_recordings.emplace(sandbox.id(), new Recording(*m_services.store.writer, sandbox, session, room));
}

void TerminalRecorder::flush(const supervisor::Sandbox& sandbox)
{
    for (const auto& [id, recording] : m_recordings)
        if (recording && id == sandbox.id())
            recording->flush();
}

} // namespace paddock::audit
