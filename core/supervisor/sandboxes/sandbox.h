#pragma once

#include "core/files/review/review.h"
#include "core/policy/model/policy.h"
#include "core/supervisor/sandboxes/git_work.h"
#include "core/supervisor/sandboxes/recorder.h"
#include "core/supervisor/sandboxes/services.h"
#include "core/supervisor/sandboxes/stored_sandbox.h"

#include <atomic>
#include <future>

namespace paddock::secrets {
class RunSecrets;
}

namespace paddock::session {
class Session;
}

namespace paddock::supervisor {

class Run;

/// A sandbox's workspace and its review. Only tasks on the sandbox's strand touch it.
class Files {
public:
    Files(Services& services, const StoredSandbox& record)
        : gitWork(services, record.searchPath), m_services(services), m_id(record.id)
    {}

    Result<> create(const std::string& project, const workspace::Options& options,
                    const workspace::OnProgress& onProgress);
    Result<> createLike(const std::string& source);
    /// These open what is on disk the first time.
    Result<const workspace::Workspace*> workspace();
    Result<review::Review*> review();
    /// Forgets what it has opened, after the files were replaced.
    void reopen();
    Result<> remove();
    /// Empties /tmp, if there is a workspace; see git_work::clearTemporary().
    void clearTemporary();
    bool hasOwnHomeFiles();

    GitWork gitWork;

    /// Held while a folder is rebuilt for a rename, so that no review begins on a half-moved one. Any thread
    /// may take it.
    std::mutex rebuilding;

private:
    Services& m_services;
    std::string m_id;
    std::optional<workspace::Workspace> m_workspace;
    std::unique_ptr<review::Review> m_review;
};

/// Everything the daemon knows about one sandbox. It belongs to the main loop, and Lifecycle moves it
/// from state to state. After changing it, tell the Registry.
struct Sandbox {
    Sandbox(Services& services, StoredSandbox stored);
    ~Sandbox();

    /// Runs `work(Files&)` on the strand, then `done` with its result on the main loop.
    template <typename Work, typename Then>
    void withFiles(Work work, Then done)
    {
        strand.run([shared = files, work = std::move(work)]() mutable { return work(*shared); },
                   std::move(done));
    }

    /// The same with `work(review::Review&)`, which returns a Result.
    template <typename Work, typename Then>
    void withReview(Work work, Then done)
    {
        using Outcome = std::invoke_result_t<Work, review::Review&>;
        withFiles([work = std::move(work)](
                      Files& opened) mutable -> Outcome { return work(*TRY(opened.review())); },
                  std::move(done));
    }

    /// The same with the review of one piece of its git work, or for an empty id with its own.
    template <typename Work, typename Then>
    void withReviewOf(std::string piece, Work work, Then done)
    {
        using Outcome = std::invoke_result_t<Work, review::Review&>;
        withFiles(
            [piece = std::move(piece), work = std::move(work)](Files& opened) mutable -> Outcome {
                auto& review = *TRY(opened.review());
                return piece.empty() ? work(review) : work(*TRY(opened.gitWork.reviewOf(review, piece)));
            },
            std::move(done));
    }

    const std::string& name() const { return record.spec.name; }

    StoredSandbox record;
    std::optional<workspace::Progress> progress;
    std::size_t waiting = 0;
    bool awaitsInput = false; ///< As its agent last reported, in the present run.
    std::string endReason;    ///< Of its last run under this daemon, as in the `stop` event.
    std::uint64_t revision = 1;
    std::map<limits::Kind, limits::Alert> alerts;
    /// As of its last start by this daemon, or null.
    std::shared_ptr<const policy::Policy> policy;

    std::shared_ptr<Recorder> recorder;
    loop::Strand strand;
    std::shared_ptr<Files> files;

    std::unique_ptr<Run> run;
    std::shared_ptr<secrets::RunSecrets> secrets; ///< Null exactly when `run` is.
    /// The main command's, until its last screen is in the database.
    std::shared_ptr<session::Session> mainSession;
    /// Ready once the last run's overlay is unmounted. Workers wait for it.
    std::shared_future<void> unmounted;

    /// While a start, an end or a removal is under way, other such requests wait here.
    bool busy = false;
    int examining = 0; ///< Removals that are looking for unexported work. The run may end meanwhile.
    std::vector<std::function<void()>> waiters;
    std::shared_ptr<std::atomic<bool>> cancelled = std::make_shared<std::atomic<bool>>();
    bool removed = false;
    /// Edits may be waiting in a copy that the user's editor has.
    bool hasEditorCopy = false;
};

using SandboxPtr = std::shared_ptr<Sandbox>;

} // namespace paddock::supervisor
