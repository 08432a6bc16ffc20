#pragma once

#include "core/supervisor/sandboxes/registry.h"
#include "core/supervisor/sandboxes/session.h"

namespace paddock::audit {

/// The most terminal output that one sandbox's record holds.
constexpr std::int64_t mostRecordedBytes = 64 << 20;

class Recording;

/// Puts what every sandbox's terminals show into its record, with secrets masked. It lives on the main loop.
class TerminalRecorder : public QObject {
public:
    TerminalRecorder(supervisor::Services& services, supervisor::Registry& registry);

    /// Hands the writer what a sandbox's terminals have shown so far.
    void flush(const supervisor::Sandbox& sandbox);

private:
    void start(const supervisor::Sandbox& sandbox, session::Session& session, session::Size size);

    supervisor::Services& m_services;
    /// By sandbox: how many more bytes its record takes. Negative once the limit has been recorded.
    std::map<std::string, std::shared_ptr<std::int64_t>> m_room;
    std::multimap<std::string, QPointer<Recording>> m_recordings; ///< By sandbox. Each is a child of its run.
};

} // namespace paddock::audit
