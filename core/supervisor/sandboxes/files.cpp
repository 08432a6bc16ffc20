#include "core/supervisor/sandboxes/files.h"

#include "core/base/text/bytes.h"
#include "core/files/git_work/temporary.h"
#include "core/files/snapshots/operations.h"
#include "core/setup/homes/changes.h"

#include <QtGlobal>

namespace paddock::supervisor {

Result<> Files::create(const std::string& project, const workspace::Options& options,
                       const workspace::OnProgress& onProgress)
{
    m_workspace = TRY(m_services.workspaces.create(m_id, project, options, onProgress));
    return {};
}

Result<> Files::createLike(const std::string& source)
{
    m_workspace = TRY(m_services.workspaces.createLike(m_id, source));
    return {};
}

Result<const workspace::Workspace*> Files::workspace()
{
    if (!m_workspace) {
        auto opened = TRY(m_services.workspaces.open(m_id));
        TRY(snapshots::finishRestore(opened));
        m_workspace = std::move(opened);
    }
    return &*m_workspace;
}

Result<review::Review*> Files::review()
{
    const std::scoped_lock waitForRebuild(rebuilding);
    if (!m_review) {
        const auto* opened = TRY(workspace());
        m_review = std::make_unique<review::Review>(*opened, m_services.lockedFiles);
    }
    return m_review.get();
}

void Files::reopen()
{
    gitWork.forget();
    m_review.reset();
    m_workspace.reset();
}

void Files::clearTemporary()
{
    if (const auto opened = workspace())
        if (const auto cleared = git_work::clearTemporary(**opened, m_services.lockedFiles.get()); !cleared)
            qWarning("%s", text::visible(cleared.error().message()).c_str());
}

bool Files::hasOwnHomeFiles()
{
    const auto opened = workspace();
    return !opened || homes::hasOwnFiles((*opened)->folder, m_services.lockedFiles.get());
}

Result<> Files::remove()
{
    reopen();
    return m_services.workspaces.remove(m_id);
}

} // namespace paddock::supervisor
