#pragma once

#include "core/supervisor/sandboxes/registry.h"

#include <QTimer>
#include <deque>

namespace paddock::supervisor {

/// Deletes the sandboxes that were set aside: each when its time is up, and earlier, the oldest first, while
/// they take too much of the disk. One with unexported work never goes early.
class Retention : public QObject {
public:
    static constexpr std::chrono::days period{7};
    /// Of the size of the disk that holds the state folder.
    static constexpr int percentOfDisk = 10;

    struct Usage {
        std::map<std::string, std::uint64_t> own; ///< By the sandbox's id.
        std::uint64_t bytes = 0;                  ///< With the bases that no listed sandbox has.
        std::uint64_t limit = 0;
        bool diskIsNearlyFull = false;

        bool lacksRoom() const { return bytes > limit || diskIsNearlyFull; }
    };
    struct Outcome {
        std::uint64_t freed = 0;
        std::vector<std::string> deleted; ///< The names of those that went early.
        std::vector<std::string> spared;  ///< Of those that would have, but for their work.
    };

    Retention(Services& services, Registry& registry);

    /// In milliseconds since 1970.
    static std::int64_t expiryOf(const StoredSandbox& stored);
    void measure(const loop::Done<Usage>& done);
    /// With `all`, as if there were no room.
    void tidy(bool all, const std::function<void(const Outcome&)>& done = {});

private:
    struct Sizes;
    struct Round;

    void goOn(const std::shared_ptr<Round>& round);
    void drop(const std::shared_ptr<Round>& round, const SandboxPtr& sandbox, std::uint64_t bytes);
    void conclude(const Round& round);

    Services& m_services;
    Registry& m_registry;
    QTimer m_hourly;
    loop::Strand m_strand;
    std::shared_ptr<Sizes> m_sizes;              ///< Belongs to the strand.
    std::deque<std::shared_ptr<Round>> m_rounds; ///< The first is under way.
    std::vector<std::string> m_inTheWay;         ///< Spared when room was last lacking.
};

} // namespace paddock::supervisor
