#include "ui/review/diff_page.h"

#include "ui/kit/background.h"
#include "ui/kit/wording.h"
#include "ui/review/dependency_summary.h"
#include "ui/review/large_values.h"
#include "ui/viewers/diff_view.h"

#include <algorithm>

namespace paddock::ui {
namespace {

constexpr int mostLinesUnasked = 1000;
constexpr int filesReadAhead = 3;
/// The page is laid out on the GUI thread, so past this it lets go of the files that are out of view.
constexpr std::size_t mostLinesKept = 150'000;

bool hasLines(const Change& change)
{
    return change.summary.isEmpty() && change.added + change.removed > 0;
}

bool isCurrent(const FileDiff& diff, const Change& listed)
{
    return diff.asked.version == listed.version || (diff.document && diff.change.version == listed.version);
}

} // namespace

bool DiffPage::Content::isFolded(const Change& change) const
{
    const auto fold = folds.constFind(change.path);
    if (fold != folds.cend() && (!fold->second || fold->first == change.version))
        return fold->second;
    return !read.contains(change.path) && (change.ignored || change.dependencies.explainAllLines ||
                                           change.added + change.removed > mostLinesUnasked);
}

bool DiffPage::Content::wantsReading(const QString& path) const
{
    const Change* change = list->find(path);
    if (!change || !hasLines(*change) || isFolded(*change))
        return false;
    const auto diff = read.constFind(path);
    return diff == read.cend() || !isCurrent(*diff, *change);
}

std::shared_ptr<const DiffDocument> DiffPage::Content::document() const
{
    DiffDocument page;
    for (const auto& path : order) {
        const Change* change = list->find(path);
        if (!change)
            continue;
        const bool folded = hasLines(*change) && isFolded(*change);
        const auto diff = hasLines(*change) && !folded ? read.constFind(path) : read.cend();
        QStringList note{change->particulars(), change->summary,
                         diff == read.cend() ? QString() : diff->error};
        note.removeAll(QString());
        page.append({.path = path,
                     .title = shown(path),
                     .note = note.join(" · "),
                     .added = change->added,
                     .removed = change->removed,
                     .folded = folded,
                     .warning = change->warnings().join(" · "),
                     .hasPictures = offersPictures && change->isImage(),
                     .isLockFile = !change->dependencies.isEmpty()},
                    diff == read.cend() ? nullptr : diff->document.get());
    }
    return shareValue(std::move(page), order.size() > largeList);
}

DiffPage::DiffPage(DiffView& view) : QObject(&view), m_view(view)
{
    view.addInsetSource([this, summaries = DependencyInsets()](const DiffDocument& page) mutable {
        return summaries.insetsFor(page, m_shown ? m_shown->list.get() : nullptr);
    });
    connect(&view, &DiffView::viewChanged, this, &DiffPage::readNext, Qt::QueuedConnection);
    connect(&view, &DiffView::fileRequested, this, [this](const QString& path) { setFolded(path, false); });
}

void DiffPage::show(const DiffSource& source, std::shared_ptr<const ChangeList> list,
                    const QStringList& order)
{
    m_source = source;
    m_content.list = std::move(list);
    m_content.order = order;
    m_content.read.removeIf([this](const auto& entry) { return !m_content.list->find(entry.key()); });
    build();
}

void DiffPage::clear()
{
    m_content = {.offersPictures = m_content.offersPictures};
    m_shown.reset();
    m_goal.clear();
    m_reading.reset();
    m_building.reset();
}

void DiffPage::goTo(const QString& path)
{
    m_goal = path;
    m_isAtGoal = false;
    if (m_shown && !m_building)
        approachGoal();
}

void DiffPage::setFolded(const QString& path, bool folded)
{
    if (const Change* change = m_content.list ? m_content.list->find(path) : nullptr) {
        m_content.folds[path] = {change->version, folded};
        build();
    }
}

const FileDiff* DiffPage::shownDiff(const QString& path) const
{
    const Change* change = m_shown ? m_content.list->find(path) : nullptr;
    if (!change || m_shown->isFolded(*change))
        return nullptr;
    const auto diff = m_shown->read.constFind(path);
    return diff != m_shown->read.cend() && diff->document && isCurrent(*diff, *change) ? &*diff : nullptr;
}

void DiffPage::build()
{
    m_isStale = m_building != nullptr;
    if (m_isStale)
        return;
    m_building = std::make_unique<QObject>();
    inBackground(
        m_building.get(), [content = m_content] { return content.document(); },
        [this, content = m_content](const std::shared_ptr<const DiffDocument>& page) {
            m_building.release()->deleteLater();
            const bool wasShown = std::exchange(m_shown, content).has_value();
            m_view.setDocument(page, wasShown);
            if (m_isStale)
                build();
            approachGoal();
            emit presented();
            readNext();
        });
}

void DiffPage::approachGoal()
{
    if (m_goal.isEmpty())
        return;
    const auto& files = m_view.document().files;
    const auto file = std::ranges::find(files, m_goal, &DiffFile::path);
    if (file == files.end()) {
        if (!m_building)
            m_goal.clear();
        return;
    }
    // Until it has its lines, the page may be too short to put it at the top. The user may have left, though.
    const int index = static_cast<int>(file - files.begin());
    const auto [first, last] = m_view.filesInView();
    const bool hasLeft = m_isAtGoal && (m_view.pathAtCursor() != m_goal || index < first || index > last);
    if (!hasLeft)
        m_view.showFile(index);
    m_isAtGoal = true;
    if (!hasLeft && (m_building || m_shown->wantsReading(m_goal)))
        return;
    m_goal.clear();
    emit reached();
}

/// One at a time, so that scrolling fast skips the files in between.
void DiffPage::readNext()
{
    if (m_reading || m_building || !m_shown)
        return;
    const auto& files = m_view.document().files;
    const auto [first, last] = m_view.filesInView();
    QStringList wanted{m_goal};
    for (int file = first; file <= last + filesReadAhead && file < std::ssize(files); ++file)
        wanted << files[file].path;
    for (int file = first - 1; file >= std::max(first - filesReadAhead, 0); --file)
        wanted << files[file].path;
    const auto next =
        std::ranges::find_if(wanted, [this](const QString& path) { return m_content.wantsReading(path); });
    if (next == wanted.end())
        return;
    m_reading = std::make_unique<QObject>();
    m_source.read(*m_content.list->find(*next), false, m_reading.get(), [this](const FileDiff& diff) {
        m_reading.release()->deleteLater();
        forgetFarFiles();
        m_content.read[diff.asked.path] = diff;
        build();
        emit fileRead(diff);
    });
}

void DiffPage::forgetFarFiles()
{
    const DiffDocument& page = m_view.document();
    if (page.lines.size() <= mostLinesKept)
        return;
    const auto [first, last] = m_view.filesInView();
    for (int file = 0; file < std::ssize(page.files); ++file)
        if (file < first - filesReadAhead || file > last + filesReadAhead)
            m_content.read.remove(page.files[file].path);
}

} // namespace paddock::ui
