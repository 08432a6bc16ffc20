#include "core/supervisor/turns/line_counter.h"

namespace paddock::supervisor {

LineCounter::LineCounter(Registry& registry) : m_registry(registry)
{
    m_timer.setSingleShot(true);
    m_timer.setInterval(300);
    connect(&m_timer, &QTimer::timeout, this, &LineCounter::countStale);
    connect(&registry, &Registry::changed, this, [this] {
        if (!m_timer.isActive())
            m_timer.start();
    });
    connect(&registry, &Registry::removed, this,
            [this](const Sandbox& sandbox) { m_revisions.erase(sandbox.id()); });
    for (const auto& sandbox : registry.sandboxes())
        if (sandbox->stored().task.lines != api::LineCounts() || sandbox->stored().changes == 0)
            m_revisions[sandbox->id()] = sandbox->status().revision;
    m_timer.start();
}

void LineCounter::countStale()
{
    for (const auto& sandbox : m_registry.sandboxes()) {
        const auto revision = sandbox->status().revision;
        if (m_counting.contains(sandbox->id()) ||
            std::exchange(m_revisions[sandbox->id()], revision) == revision)
            continue;
        if (sandbox->stored().changes == 0) {
            sandbox->changeTask([](TaskStatus& task) { task.lines = {}; });
            continue;
        }
        m_counting.insert(sandbox->id());
        using Lines = Result<std::pair<std::int64_t, std::int64_t>>;
        sandbox->withFilesAsTheyAre([](Files& files) -> Lines { return TRY(files.review())->countLines(); },
                                    [this, sandbox](const Lines& lines) {
                                        m_counting.erase(sandbox->id());
                                        m_timer.start();
                                        if (lines)
                                            sandbox->changeTask([&](TaskStatus& task) {
                                                task.lines = {lines->first, lines->second};
                                            });
                                    });
    }
}

} // namespace paddock::supervisor
