#pragma once

#include "core/files/review/review.h"
#include "core/supervisor/sandboxes/git_work.h"
#include "core/supervisor/sandboxes/services.h"

namespace paddock::supervisor {

/// A sandbox's workspace and its review. Only tasks on the sandbox's strand touch it.
class Files {
public:
    /// What was cached may be half changed after an exception, so the next task reads the disk again.
    class ReopenOnException {
    public:
        explicit ReopenOnException(Files& files) : m_files(files) {}
        ReopenOnException(const ReopenOnException&) = delete;
        ReopenOnException& operator=(const ReopenOnException&) = delete;
        ~ReopenOnException()
        {
            if (std::uncaught_exceptions() > 0)
                m_files.reopen();
        }

    private:
        Files& m_files;
    };

    Files(Services& services, std::string id, std::string searchPath)
        : gitWork(services, std::move(searchPath)), m_services(services), m_id(std::move(id))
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
    /// may take it, and so does the runner.
    sys::ProcessMutex rebuilding;

private:
    Services& m_services;
    std::string m_id;
    std::optional<workspace::Workspace> m_workspace;
    std::unique_ptr<review::Review> m_review;
};

} // namespace paddock::supervisor
