#include "ui/changes/file_pane.h"

#include "ui/common/background.h"
#include "ui/common/placeholder.h"
#include "ui/common/wording.h"
#include "ui/diff/diff_view.h"

#include <QStackedWidget>
#include <QVBoxLayout>

namespace paddock::ui {

struct FilePane::Loaded {
    /// What the list said when the load began.
    Change asked;
    Change change;
    std::shared_ptr<const DiffDocument> document;
    QString error;
};

FilePane::FilePane(QWidget* parent)
    : QWidget(parent), m_pages(new QStackedWidget), m_diff(new DiffView), m_placeholder(new Placeholder)
{
    m_pages->addWidget(m_diff);
    m_pages->addWidget(m_placeholder);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_pages);

    m_slow.setSingleShot(true);
    m_slow.setInterval(200);
    connect(&m_slow, &QTimer::timeout, this, [this] {
        m_placeholder->showLoading(tr("Comparing…"));
        m_pages->setCurrentWidget(m_placeholder);
    });
    // A version that slips in just before a click on Export has not been seen.
    m_read.setSingleShot(true);
    m_read.setInterval(1000);
    connect(&m_read, &QTimer::timeout, this, [this] { m_review->markSeen(m_shown.path, m_shown.version); });

    connect(m_placeholder, &Placeholder::retry, this, &FilePane::load);
    connect(m_diff, &DiffView::hunkToggled, this,
            [this](const QString& id) { m_review->toggleHunk(m_shown.path, id); });
}

void FilePane::setReview(ReviewState* review)
{
    if (m_review)
        m_review->disconnect(this);
    m_review = review;
    m_load.reset();
    m_wanted.clear();
    m_shown = {};
    m_slow.stop();
    m_read.stop();
    m_diff->setDocument(std::make_shared<DiffDocument>(), false);
    if (review) {
        connect(review, &ReviewState::changesChanged, this, &FilePane::load);
        connect(review, &ReviewState::marksChanged, this, &FilePane::showMarks);
    }
}

void FilePane::open(const QString& path)
{
    m_wanted = path;
    m_read.stop();
    if (path.isEmpty() || m_slow.isActive())
        m_shown = {};
    if (!path.isEmpty() && path != m_shown.path)
        m_slow.start();
    load();
}

/// One load at a time: holding an arrow key down skips the files in between.
void FilePane::load()
{
    const Change* wanted = m_review ? m_review->find(m_wanted) : nullptr;
    if (!wanted || m_load)
        return;
    if (wanted->path == m_shown.path && wanted->version == m_shown.version && wanted->hunks == m_shown.hunks)
        return showMarks();
    m_load = std::make_unique<QObject>();
    const auto build = [this, asked = *wanted](const Api::Reply& reply) {
        if (!reply)
            return finishLoad({.asked = asked, .error = sentence(reply.error())});
        inBackground(
            m_load.get(),
            [asked, file = reply->toObject()] {
                return Loaded{asked, Change::from(file),
                              std::make_shared<DiffDocument>(
                                  DiffDocument::make(asked.path, file["hunks"].toArray(), {}))};
            },
            [this](const Loaded& loaded) { finishLoad(loaded); });
    };
    m_review->call("review.file", {{"path", wanted->path}}, m_load.get(), build);
}

void FilePane::finishLoad(const Loaded& loaded)
{
    m_load.release()->deleteLater();
    if (loaded.asked.path == m_wanted)
        present(loaded);
    const Change* wanted = m_review->find(m_wanted);
    if (wanted && *wanted != loaded.asked)
        load();
}

void FilePane::present(const Loaded& loaded)
{
    m_slow.stop();
    const bool sameFile = loaded.change.path == m_shown.path;
    m_shown = loaded.change;
    if (!loaded.document) {
        m_placeholder->showError(tr("This change cannot be shown"), loaded.error, true);
        m_pages->setCurrentWidget(m_placeholder);
        return;
    }
    m_diff->setDocument(loaded.document, sameFile);
    if (!m_shown.summary.isEmpty())
        m_placeholder->showEmpty(m_shown.summary, tr("It can be exported all the same."));
    else if (loaded.document->hunks.empty())
        m_placeholder->showEmpty(tr("No lines changed"), m_shown.particulars());
    m_pages->setCurrentWidget(loaded.document->hunks.empty() ? static_cast<QWidget*>(m_placeholder) : m_diff);

    m_review->replace(m_shown);
    showMarks();
    if (sameFile) {
        m_read.start();
    } else {
        m_review->markSeen(m_shown.path, m_shown.version);
        emit fileShown();
    }
}

void FilePane::showMarks()
{
    m_diff->setChosenHunks(m_review->chosenHunks(m_shown));
}

} // namespace paddock::ui
