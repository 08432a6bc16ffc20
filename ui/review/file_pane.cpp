#include "ui/review/file_pane.h"

#include "ui/kit/placeholder.h"
#include "ui/kit/theme.h"
#include "ui/review/dependency_summary.h"
#include "ui/review/diff_page.h"
#include "ui/review/image_pair.h"
#include "ui/viewers/diff_view.h"

#include <QScrollBar>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace paddock::ui {

FilePane::FilePane(ShownChanges& changes, QWidget* parent)
    : QWidget(parent), m_changes(changes), m_review(changes.review()), m_pages(new QStackedWidget),
      m_diff(new DiffView), m_page(new DiffPage(*m_diff)), m_images(new ImagePair),
      m_placeholder(new Placeholder), m_dependencies(new DependencySummary)
{
    m_pages->addWidget(m_diff);
    m_pages->addWidget(m_images);
    m_pages->addWidget(m_placeholder);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    m_dependencies->setContentsMargins(theme::space(4), 0, theme::space(4), 0);
    layout->addWidget(m_dependencies);
    layout->addWidget(m_pages, 1);
    m_page->offerPictures();
    m_diff->setMarkSource([this](const QString& path) -> std::optional<FileMarks> {
        const Change* change = m_review.find(path);
        if (!change)
            return std::nullopt;
        return FileMarks{m_review.choice(*change), m_review.chosenHunks(*change), m_review.isViewed(*change)};
    });
    startAfresh();

    m_slow.setSingleShot(true);
    m_slow.setInterval(200);
    connect(&m_slow, &QTimer::timeout, this, [this] {
        m_dependencies->hide();
        m_placeholder->showLoading(tr("Comparing…"));
        m_pages->setCurrentWidget(m_placeholder);
    });
    // A version that slips in just before a click on Export has not been seen, and neither has one whose
    // new lines may be off screen.
    m_read.setSingleShot(true);
    m_read.setInterval(1000);
    connect(&m_read, &QTimer::timeout, this, &FilePane::markWhatIsWhollyInView);

    connect(&changes, &ShownChanges::scopeChanged, this, &FilePane::startAfresh);
    connect(&changes, &ShownChanges::changed, this, &FilePane::load);
    connect(&m_review, &ReviewState::marksChanged, m_diff->viewport(), qOverload<>(&QWidget::update));
    connect(m_placeholder, &Placeholder::retry, this, &FilePane::load);
    connect(m_diff, &DiffView::hunkToggled, &m_review, &ReviewState::toggleHunk);
    connect(m_diff, &DiffView::fileToggled, this, [this](const QString& path) {
        if (const Change* change = m_review.find(path))
            m_review.choose({path}, m_review.choice(*change) != Qt::Checked);
    });
    connect(m_diff, &DiffView::viewedToggled, this, [this](const QString& path) {
        if (const Change* change = m_review.find(path))
            setViewed(path, !m_review.isViewed(*change));
    });
    connect(m_diff, &DiffView::fileRequested, this, [this](const QString& path) {
        if (const Change* change = m_changes.find(path); change && change->isImage())
            emit picturesRequested(path);
    });
    connect(m_diff, &DiffView::viewChanged, this, &FilePane::followScrolling, Qt::QueuedConnection);
    connect(m_page, &DiffPage::presented, this, [this] {
        m_slow.stop();
        m_pages->setCurrentWidget(m_diff);
        m_read.start();
        followScrolling();
    });
    connect(m_page, &DiffPage::reached, this, [this] {
        m_shown.change.path = m_wanted;
        m_inView.remove(m_wanted);
        followScrolling();
        emit fileShown();
    });
    connect(m_page, &DiffPage::fileRead, this, [this](const FileDiff& read) {
        if (read.document && m_changes.source().isReview)
            m_review.replace(read.change);
    });
}

void FilePane::startAfresh()
{
    const bool isReview = m_changes.scope() == ShownChanges::Scope::Unexported;
    m_diff->setControls({.choice = isReview, .comment = true, .discard = isReview, .headsAll = true});
    m_diff->setDocument(std::make_shared<DiffDocument>(), false);
    m_page->clear();
    m_dependencies->hide();
    m_load.reset();
    m_shown = {};
    m_inView.clear();
    if (m_isOnePage)
        m_page->goTo(m_wanted);
}

void FilePane::open(const QString& path)
{
    m_wanted = path;
    if (m_isOnePage)
        return m_page->goTo(path);
    m_read.stop();
    if (path.isEmpty() || m_slow.isActive())
        m_shown = {};
    if (!path.isEmpty() && path != shownPath())
        m_slow.start();
    load();
}

void FilePane::setOnePage(bool onePage)
{
    if (std::exchange(m_isOnePage, onePage) == onePage)
        return;
    startAfresh();
    showPage();
    open(QString(m_wanted));
}

void FilePane::setOrder(const QStringList& order)
{
    m_order = order;
    showPage();
}

void FilePane::setViewed(const QString& path, bool viewed)
{
    m_review.setViewed(path, viewed);
    m_page->setFolded(path, viewed);
}

void FilePane::unfold(const QString& path)
{
    m_page->setFolded(path, false);
}

const FileDiff* FilePane::shownDiff(const QString& path) const
{
    return m_isOnePage                               ? m_page->shownDiff(path)
           : path == shownPath() && m_shown.document ? &m_shown
                                                     : nullptr;
}

QString FilePane::shownVersion(const QString& path) const
{
    const FileDiff* shown = shownDiff(path);
    return shown ? shown->change.version : QString();
}

void FilePane::markSeen(const FileDiff& diff)
{
    if (!diff.unexportedVersion.isEmpty())
        m_review.markSeen(diff.change.path, diff.unexportedVersion);
}

void FilePane::markWhatIsWhollyInView()
{
    if (!isVisible())
        return;
    if (!m_isOnePage && (m_pages->currentWidget() != m_diff || m_diff->verticalScrollBar()->maximum() == 0))
        markSeen(m_shown);
    const auto& files = m_diff->document().files;
    const auto [first, last] = m_diff->filesInView();
    for (int file = first; file <= last && file < std::ssize(files); ++file)
        if (const FileDiff* shown = m_page->shownDiff(files[file].path); shown && m_diff->showsAllOf(file))
            markSeen(*shown);
}

/// One load at a time: holding an arrow key down skips the files in between.
void FilePane::load()
{
    const Change* wanted = m_changes.find(m_wanted);
    if (!wanted || m_load || m_isOnePage)
        return;
    const Change& shown = m_shown.change;
    if (wanted->path == shown.path && wanted->version == shown.version && wanted->hunks == shown.hunks &&
        m_shown.document)
        return m_diff->viewport()->update();
    m_load = std::make_unique<QObject>();
    m_changes.source().read(*wanted, true, m_load.get(),
                            [this](const FileDiff& loaded) { finishLoad(loaded); });
}

void FilePane::finishLoad(const FileDiff& loaded)
{
    m_load.release()->deleteLater();
    if (loaded.asked.path == m_wanted)
        present(loaded);
    const Change* wanted = m_changes.find(m_wanted);
    if (wanted && *wanted != loaded.asked)
        load();
}

void FilePane::present(const FileDiff& loaded)
{
    m_slow.stop();
    const bool sameFile = loaded.change.path == shownPath();
    m_shown = loaded;
    m_dependencies->setDependencies(loaded.change.dependencies);
    m_dependencies->setVisible(!loaded.change.dependencies.isEmpty());
    if (!loaded.document) {
        m_placeholder->showError(tr("This change cannot be shown"), loaded.error, true);
        m_pages->setCurrentWidget(m_placeholder);
        return;
    }
    const Change& change = loaded.change;
    m_diff->setDocument(loaded.document, sameFile);
    if (!change.summary.isEmpty())
        m_placeholder->showEmpty(
            change.summary, m_review.find(change.path) ? tr("It can be exported all the same.") : QString());
    else if (loaded.document->hunks.empty())
        m_placeholder->showEmpty(change.oldSize + change.newSize == 0 ? tr("The file is empty")
                                                                      : tr("No lines changed"),
                                 change.particulars());
    m_images->setImages(change, loaded.before, loaded.after);
    if (!loaded.before.isNull() || !loaded.after.isNull())
        m_pages->setCurrentWidget(m_images);
    else if (loaded.document->hunks.empty())
        m_pages->setCurrentWidget(m_placeholder);
    else
        m_pages->setCurrentWidget(m_diff);

    if (m_changes.source().isReview)
        m_review.replace(change);
    if (sameFile) {
        m_read.start();
    } else {
        markSeen(loaded);
        emit fileShown();
    }
}

void FilePane::showPage()
{
    if (m_isOnePage && m_changes.isLoaded())
        m_page->show(m_changes.source(), m_changes.list(), m_order);
}

void FilePane::followScrolling()
{
    const auto& files = m_diff->document().files;
    if (!m_isOnePage || files.empty() || !isVisible())
        return;
    // As with opening it, a file counts as seen when its lines come into view.
    QSet<QString> inView;
    const auto [first, last] = m_diff->filesInView();
    for (int file = first; file <= last; ++file) {
        const QString& path = files[file].path;
        const FileDiff* shown = m_page->shownDiff(path);
        if (shown && !m_inView.contains(path))
            markSeen(*shown);
        if (shown || m_inView.contains(path))
            inView << path;
    }
    m_inView = inView;
    if (const QString path = files[m_diff->fileBeingRead()].path;
        !m_page->isOnItsWay() && path != shownPath()) {
        m_shown.change.path = m_wanted = path;
        emit scrolledTo(path);
    }
}

void FilePane::showEvent(QShowEvent* /*event*/)
{
    if (!shownPath().isEmpty())
        m_read.start();
}

} // namespace paddock::ui
