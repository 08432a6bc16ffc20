#include "ui/review/file_pane.h"

#include "ui/kit/background.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/review/image_pair.h"
#include "ui/viewers/diff_view.h"

#include <QScrollBar>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace paddock::ui {

struct FilePane::Fetched {
    /// What the list said when the load began.
    Change asked;
    Change change;
    std::vector<api::Hunk> hunks;
    std::map<api::Side, std::string> sides;
};

struct FilePane::Loaded {
    Change asked;
    Change change;
    std::shared_ptr<const DiffDocument> document;
    QImage before;
    QImage after;
    QString error;
};

FilePane::FilePane(ReviewState& review, QWidget* parent)
    : QWidget(parent), m_review(review), m_pages(new QStackedWidget), m_diff(new DiffView),
      m_images(new ImagePair), m_placeholder(new Placeholder)
{
    m_pages->addWidget(m_diff);
    m_pages->addWidget(m_images);
    m_diff->setControls({.choice = true, .comment = true, .discard = true});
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
    // A version that slips in just before a click on Export has not been seen, and neither has one whose
    // new lines may be off screen.
    m_read.setSingleShot(true);
    m_read.setInterval(1000);
    connect(&m_read, &QTimer::timeout, this, [this] {
        const bool scrolls = m_pages->currentWidget() == m_diff && m_diff->verticalScrollBar()->maximum() > 0;
        if (isVisible() && !scrolls)
            m_review.markSeen(m_shown.path, m_shown.version);
    });

    connect(&review, &ReviewState::changesChanged, this, &FilePane::load);
    connect(&review, &ReviewState::marksChanged, this, &FilePane::showMarks);
    connect(m_placeholder, &Placeholder::retry, this, &FilePane::load);
    connect(m_diff, &DiffView::hunkToggled, this,
            [this](const QString& id) { m_review.toggleHunk(m_shown.path, id); });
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
    const Change* wanted = m_review.find(m_wanted);
    if (!wanted || m_load)
        return;
    if (wanted->path == m_shown.path && wanted->version == m_shown.version && wanted->hunks == m_shown.hunks)
        return showMarks();
    m_load = std::make_unique<QObject>();
    m_review.call(api::ReviewFile{.path = bytesOf(wanted->path)}, m_load.get(),
                  [this, asked = *wanted](Result<api::Change> reply) {
                      if (!reply)
                          return finishLoad({.asked = asked, .error = sentence(reply.error())});
                      const Change change = Change::from(*reply);
                      const bool hasContext = !change.hunks.isEmpty() && !change.oldMode.isEmpty();
                      QList<api::Side> sides;
                      if (change.isImage() && !change.oldMode.isEmpty())
                          sides << api::Side::Old;
                      if ((change.isImage() || hasContext) && !change.newMode.isEmpty())
                          sides << api::Side::New;
                      fetchSides(std::make_shared<Fetched>(Fetched{asked, change, std::move(reply->hunks)}),
                                 sides);
                  });
}

/// A side that cannot be had is left out: the diff is whole without it.
void FilePane::fetchSides(const std::shared_ptr<Fetched>& fetched, QList<api::Side> sides)
{
    if (sides.isEmpty()) {
        inBackground(
            m_load.get(), [fetched] { return prepare(*fetched); },
            [this](const Loaded& loaded) { finishLoad(loaded); });
        return;
    }
    const api::Side side = sides.takeFirst();
    m_review.call(api::ReviewContent{.path = bytesOf(fetched->change.path),
                                     .side = side,
                                     .version = bytesOf(fetched->change.version)},
                  m_load.get(), [this, fetched, side, sides](Result<api::FileContent> reply) {
                      if (reply)
                          fetched->sides[side] = std::move(reply->data.data);
                      fetchSides(fetched, sides);
                  });
}

FilePane::Loaded FilePane::prepare(const Fetched& fetched)
{
    Loaded loaded{fetched.asked, fetched.change};
    std::optional<QString> content;
    if (fetched.change.isImage()) {
        for (const auto& [side, bytes] : fetched.sides) {
            const auto image = ImagePair::decode(bytes);
            if (!image) {
                loaded.error = QString::fromStdString(image.error().message());
                return loaded;
            }
            (side == api::Side::Old ? loaded.before : loaded.after) = *image;
        }
    } else if (fetched.sides.contains(api::Side::New)) {
        content = wireOf(fetched.sides.at(api::Side::New));
    }
    loaded.document =
        std::make_shared<DiffDocument>(DiffDocument::make(fetched.change.path, fetched.hunks, content));
    return loaded;
}

void FilePane::finishLoad(const Loaded& loaded)
{
    m_load.release()->deleteLater();
    if (loaded.asked.path == m_wanted)
        present(loaded);
    const Change* wanted = m_review.find(m_wanted);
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
        m_placeholder->showEmpty(m_shown.oldSize + m_shown.newSize == 0 ? tr("The file is empty")
                                                                        : tr("No lines changed"),
                                 m_shown.particulars());
    m_images->setImages(m_shown, loaded.before, loaded.after);
    if (!loaded.before.isNull() || !loaded.after.isNull())
        m_pages->setCurrentWidget(m_images);
    else if (loaded.document->hunks.empty())
        m_pages->setCurrentWidget(m_placeholder);
    else
        m_pages->setCurrentWidget(m_diff);

    m_review.replace(m_shown);
    showMarks();
    emit contentShown();
    if (sameFile) {
        m_read.start();
    } else {
        m_review.markSeen(m_shown.path, m_shown.version);
        emit fileShown();
    }
}

void FilePane::showEvent(QShowEvent* /*event*/)
{
    if (!m_shown.path.isEmpty())
        m_read.start();
}

void FilePane::showMarks()
{
    m_diff->setChosenHunks(m_review.chosenHunks(m_shown));
}

} // namespace paddock::ui
