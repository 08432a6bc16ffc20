#pragma once

#include "core/supervisor/sandboxes/registry.h"

#include <QTimer>
#include <set>

namespace paddock::supervisor {

/// Counts the lines of each sandbox's changes, a moment after its review has changed.
class LineCounter : public QObject {
public:
    explicit LineCounter(Registry& registry);

private:
    void countStale();

    Registry& m_registry;
    QTimer m_timer;
    std::map<std::string, std::uint64_t> m_revisions; ///< Those last counted, by id.
    std::set<std::string> m_counting;
};

} // namespace paddock::supervisor
