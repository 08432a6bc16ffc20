#include "ui/review/diff_search.h"

#include "ui/kit/wording.h"
#include "ui/review/file_list.h"
#include "ui/review/file_pane.h"
#include "ui/viewers/diff_view.h"

namespace paddock::ui {
namespace {

bool hunksContain(const api::Change& file, const QString& text)
{
    for (const auto& hunk : file.hunks)
        for (const auto& line : hunk.lines)
            if (wireOf(line).indexOf(text, 1, Qt::CaseInsensitive) >= 0)
                return true;
    return false;
}

} // namespace

DiffSearch::DiffSearch(ShownChanges& changes, FileList& list, FilePane& pane, QWidget* parent)
    : FindBar(tr("Find in the changes"), parent), m_list(list), m_pane(pane), m_changes(changes)
{
    connect(this, &FindBar::search, this, &DiffSearch::start);
    connect(this, &FindBar::closed, this, [this] {
        cancel();
        m_pane.diff().highlight({});
        m_pane.diff().setFocus();
    });
}

void DiffSearch::cancel()
{
    m_running.reset();
    setOutcome({});
}

void DiffSearch::start(const QString& text, Step step)
{
    cancel();
    m_direction = step == Step::Previous ? -1 : 1;
    if (m_pane.diff().find(text, m_direction, step == Step::Stay) || text.isEmpty())
        return;
    // Typing never leaves the file.
    if (step == Step::Stay) {
        if (!m_pane.diff().find(text, -1, true))
            setOutcome(tr("Not in this file; Enter searches the others"));
        return;
    }
    QStringList paths = m_list.order();
    if (m_direction < 0)
        std::ranges::reverse(paths);
    std::rotate(paths.begin(), paths.begin() + paths.indexOf(m_list.openPath()) + 1, paths.end());
    m_running = std::make_unique<QObject>();
    tryFiles(paths);
}

void DiffSearch::tryFiles(QStringList paths)
{
    const auto hasLines = [this](const QString& path) {
        const Change* change = m_changes.find(path);
        return change && !change->hunks.isEmpty();
    };
    while (!paths.isEmpty() && !hasLines(paths.first()))
        paths.removeFirst();
    if (paths.isEmpty())
        return setOutcome(tr("No match"));
    const QString path = paths.takeFirst();
    if (path == m_pane.shownPath() && m_pane.showsLinesOf(path))
        return findFromEdge();
    setOutcome(tr("Searching, %1 to go…").arg(paths.size() + 1));
    m_changes.source().readHunks(path, m_running.get(),
                                 [this, path, paths](const Result<api::Change>& reply) {
                                     if (!reply || !hunksContain(*reply, text()))
                                         return tryFiles(paths);
                                     connect(
                                         &m_pane, &FilePane::fileShown, m_running.get(),
                                         [this] { findFromEdge(); }, Qt::SingleShotConnection);
                                     m_pane.unfold(path);
                                     if (path == m_list.openPath())
                                         m_pane.open(path);
                                     m_list.open(path);
                                 });
}

void DiffSearch::findFromEdge()
{
    setOutcome(m_pane.diff().findFromEdge(text(), m_direction) ? QString() : tr("No match"));
}

} // namespace paddock::ui
