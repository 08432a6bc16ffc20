#pragma once

#include "core/setup/agents/profiles.h"
#include "core/supervisor/sandboxes/registry.h"
#include "core/supervisor/sandboxes/run.h"

#include <QTimer>
#include <chrono>
#include <deque>

namespace paddock::features {

/// Types prompts at a sandbox's main command, one for each turn, and only into an input that is empty.
/// It belongs to the run.
class PromptQueue : public QObject {
public:
    PromptQueue(supervisor::Registry& registry, supervisor::Sandbox& sandbox, supervisor::SessionPtr session,
                std::optional<agents::Profile> profile);

    /// `done` runs when the agent has the prompt, or at once if the prompt has to wait for a turn to end.
    /// After a failure it is not sent later.
    void add(std::string text, loop::Done<> done);
    /// For the prompt that the command was started with. That one waits for as long as it takes, so `done`
    /// also runs when the agent wants something else first, such as a login.
    void awaitFirst(loop::Done<> done);

private:
    using Clock = std::chrono::steady_clock;
    using Glance = runner::Glance::Reply;
    enum class Stage { Waiting, Pasted, Entered };
    struct Prompt {
        std::string text;
        loop::Done<> done;  ///< Empty once its sender has been answered.
        bool stays = false; ///< It is kept if the agent is not ready.
        bool wasDropped = false;
    };

    void wake();
    void step();
    void look();
    void awaitInput(const Glance& glance);
    void type(const Glance& glance);
    void awaitEcho(const Glance& glance);
    void awaitTurn(const Glance& glance);
    void write(std::string bytes, Stage next);
    void begin(Stage stage);
    void finish(const Result<>& outcome);
    void releaseSenders(const Result<>& outcome);
    void giveUp();
    void store();

    bool isReady(const Glance& glance) const;
    bool isQuietFor(Clock::duration time) const;
    api::Activity activity() const { return m_sandbox.stored().task.activity; }

    supervisor::Sandbox& m_sandbox;
    supervisor::SessionPtr m_session;
    bool m_reportsPrompts;
    agents::Manners m_manners;
    std::deque<Prompt> m_prompts;
    Stage m_stage = Stage::Waiting;
    Clock::time_point m_since = Clock::now(); ///< Of the stage.
    Clock::time_point m_lastOutput = Clock::now();
    std::vector<std::string> m_pasted; ///< The rows that showed the prompt before Enter.
    std::size_t m_unentered = 0;
    int m_enters = 0;
    bool m_hasReported = false; ///< So it is past its start.
    bool m_awaitsRunner = false;
    QTimer m_timer;
};

} // namespace paddock::features
