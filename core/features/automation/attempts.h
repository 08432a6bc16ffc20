#pragma once

#include "core/api/types/attempts.h"
#include "core/features/automation/scoring.h"
#include "core/features/automation/stored_attempt.h"

namespace paddock::evaluation {

/// Tests each sandbox that is an attempt, whenever it is at rest with files that have not been tested. It
/// goes only by what is stored, and so takes up whatever an earlier daemon left. It lives on the main loop.
class Attempts : public QObject {
    Q_OBJECT

public:
    Attempts(supervisor::Services& services, supervisor::Registry& registry,
             supervisor::Lifecycle& lifecycle);
    /// Before runs are adopted.
    Result<> load();

    /// For a sandbox that is starting. `test` runs in the project's `folder`, and may be empty.
    void add(const supervisor::SandboxPtr& sandbox, const sys::Caller& caller, const std::string& test,
             const std::string& folder);
    /// Once it has started, when all its secrets can be masked.
    void noteTask(const supervisor::SandboxPtr& sandbox, const std::string& task);

    /// Looks at their files first, so that no result is stale. An empty `attemptOf` is every task.
    void list(const std::string& attemptOf, const std::function<void(std::vector<api::Attempt>)>& done);
    Result<> testAgain(const supervisor::SandboxPtr& sandbox, const sys::Caller& caller);
    /// `done` gets the names of the others.
    void keep(const supervisor::SandboxPtr& sandbox, const loop::Done<std::vector<std::string>>& done);
    /// For a daemon that is ending: leaves all tests to the next.
    void close();

signals:
    void changed(const std::string& attemptOf);

private:
    struct Entry {
        StoredAttempt stored;
        std::optional<sys::Caller> caller;
        std::uint64_t revision = 0; ///< The sandbox's at the last look, or 0 if that is outdated.
        std::optional<std::uint64_t> fingerprint;
        bool isMeasuring = false;
        bool isLeaving = false;
        bool wantsTest = false; ///< Even if it was kept.
        std::unique_ptr<Scoring> scoring;
        std::string error; ///< Not stored, so the next daemon tries again.
        api::Attempt announced;
    };
    struct Look;

    /// Null for a sandbox that is no attempt.
    Entry* entryOf(const supervisor::Sandbox& sandbox);
    std::vector<supervisor::SandboxPtr> attemptsAt(const std::string& attemptOf) const;
    bool needsTest(const supervisor::Sandbox& sandbox, const Entry& entry) const;
    api::Attempt describe(const supervisor::Sandbox& sandbox, const Entry& entry) const;

    void followRun(const supervisor::SandboxPtr& sandbox);
    void noteExit(const supervisor::Sandbox& sandbox, const session::Session& session);
    void noteRemoval(const supervisor::Sandbox& sandbox);
    /// Takes whatever step is due.
    void advance(const supervisor::SandboxPtr& sandbox);
    void measure(const supervisor::SandboxPtr& sandbox, Entry& entry);
    /// Files that keep changing are waited for only a few `rounds`.
    void whenMeasured(const std::string& attemptOf, const std::function<void()>& then, int rounds = 3);
    void takeLook(const supervisor::SandboxPtr& sandbox, const Result<Look>& look);
    void test(const supervisor::SandboxPtr& sandbox, Entry& entry);
    static void dropResult(Entry& entry);
    static void cancelTest(Entry& entry);
    void save(const supervisor::Sandbox& sandbox, const Entry& entry);
    void forgetDeleted();

    supervisor::Services& m_services;
    supervisor::Registry& m_registry;
    supervisor::Lifecycle& m_lifecycle;
    std::map<std::string, Entry> m_entries; ///< By the sandbox's id, also while that is set aside.
    bool m_closed = false;
};

} // namespace paddock::evaluation
