#include "ui/review/comparison_pane.h"

#include "ui/client/api.h"
#include "ui/kit/background.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/review/change.h"
#include "ui/viewers/diff_view.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QStackedWidget>
#include <algorithm>

namespace paddock::ui {

struct ComparisonPane::File {
    DiffFile heading;
    std::shared_ptr<const DiffDocument> diff;
    /// An earlier `diff` stays in view until it has been read again.
    bool isRead = false;
};

ComparisonPane::ComparisonPane(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_heading(new QHBoxLayout), m_fileButton(new QPushButton),
      m_layoutButton(new QPushButton), m_pages(new QStackedWidget), m_placeholder(new Placeholder),
      m_diff(new DiffView)
{
    m_fileButton->setMenu(new QMenu(m_fileButton));
    m_fileButton->setToolTip(tr("Go to a file"));
    m_layoutButton->setMenu(new QMenu(m_layoutButton));
    m_layoutButton->menu()->addAction(tr("Unified"), this, [this] { setSideBySide(false); });
    m_layoutButton->menu()->addAction(tr("Side by side"), this, [this] { setSideBySide(true); });
    setSideBySide(false);
    m_pages->addWidget(m_placeholder);
    m_pages->addWidget(m_diff);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(theme::space(4), theme::space(2), theme::space(3), theme::space(2));
    bar->setSpacing(theme::space(2));
    bar->addLayout(m_heading, 1);
    bar->addWidget(m_fileButton);
    bar->addWidget(m_layoutButton);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(m_pages, 1);
    instead();

    connect(m_placeholder, &Placeholder::retry, this, &ComparisonPane::load);
    connect(m_fileButton->menu(), &QMenu::aboutToShow, this, &ComparisonPane::fillFileMenu);
    connect(m_diff, &DiffView::viewChanged, this, &ComparisonPane::readNext, Qt::QueuedConnection);
    connect(m_diff, &DiffView::fileRequested, this, [this](const QString& path) {
        for (auto& file : m_files)
            if (file.heading.path == path)
                file.heading.folded = false;
        present();
    });
}

ComparisonPane::~ComparisonPane() = default;

Placeholder& ComparisonPane::instead()
{
    m_files.clear();
    m_reading.reset();
    m_fileButton->hide();
    m_pages->setCurrentWidget(m_placeholder);
    return *m_placeholder;
}

void ComparisonPane::setSideBySide(bool sideBySide)
{
    m_diff->setSideBySide(sideBySide);
    m_layoutButton->setText(sideBySide ? tr("Side by side") : tr("Unified"));
}

void ComparisonPane::showNothing(const QString& title, const QString& detail)
{
    m_points = {};
    m_listing.reset();
    instead().showEmpty(title, detail);
}

void ComparisonPane::compare(const api::Points& points)
{
    if (const auto before = std::exchange(m_points, points); before != points) {
        m_isListing = false;
        // When a turn ends, only the name of its later point changes, and the reader keeps their place.
        if (before.sandbox != points.sandbox || before.from != points.from || before.to != "now")
            instead().showLoading(tr("Comparing…"));
        m_reading.reset();
    }
    m_isStale = m_isListing;
    if (!m_isListing)
        load();
}

void ComparisonPane::load()
{
    m_isListing = true;
    m_listing = std::make_unique<QObject>();
    m_api.call(api::CompareChanges{m_points}, m_listing.get(),
               [this](Result<api::CompareChanges::Reply> reply) {
                   m_isListing = false;
                   if (reply)
                       list(std::move(reply->changes));
                   else
                       instead().showError(tr("These points cannot be compared"), sentence(reply.error()),
                                           reply.error().code() != Error::Code::Limit);
                   if (std::exchange(m_isStale, false))
                       load();
               });
}

void ComparisonPane::list(std::vector<api::Change> changes)
{
    constexpr std::ptrdiff_t mostListed = 2000;
    constexpr int mostLinesUnasked = 1000;
    if (changes.empty())
        return instead().showEmpty(tr("No difference"), tr("The files are the same at both points."));
    m_fileButton->setText(counted(std::ssize(changes), tr("1 file"), tr("%1 files")));
    std::ranges::stable_partition(changes, [](const api::Change& change) { return !change.ignored; });
    m_unlisted = std::max<qint64>(std::ssize(changes) - mostListed, 0);
    changes.resize(changes.size() - m_unlisted);

    QHash<QString, File> earlier;
    for (const auto& file : std::exchange(m_files, {}))
        earlier[file.heading.path] = file;
    for (const auto& change : changes) {
        const Change plain = Change::from(change);
        const File before = earlier.value(plain.path);
        const bool hasLines = plain.summary.isEmpty() && plain.added + plain.removed > 0;
        const bool isLong = plain.ignored || plain.added + plain.removed > mostLinesUnasked;
        QStringList note{plain.particulars(), plain.summary};
        note.removeAll(QString());
        m_files.push_back({{plain.path, shown(plain.path), note.join(" · "), plain.added, plain.removed,
                            hasLines && isLong && !before.diff},
                           hasLines ? before.diff : nullptr,
                           !hasLines});
    }
    present();
}

void ComparisonPane::fillFileMenu()
{
    constexpr std::size_t mostOffered = 200;
    QMenu* menu = m_fileButton->menu();
    menu->clear();
    for (std::size_t at = 0; at < std::min(m_files.size(), mostOffered); ++at) {
        QString title =
            fontMetrics().elidedText(m_files[at].heading.title, Qt::ElideMiddle, theme::space(120));
        menu->addAction(title.replace('&', "&&"), this, [this, path = m_files[at].heading.path] {
            for (int file = 0; file < std::ssize(m_files); ++file)
                if (m_files[file].heading.path == path)
                    m_diff->showFile(file);
            readNext();
        });
    }
}

/// One at a time, so that scrolling fast skips the files in between.
void ComparisonPane::readNext()
{
    constexpr int ahead = 3;
    if (m_reading || m_files.empty())
        return;
    const auto [first, last] = m_diff->filesInView();
    const auto at = [this](int index) {
        return m_files.begin() + std::min<qint64>(index, std::ssize(m_files));
    };
    const auto end = at(last + 1 + ahead);
    const auto next =
        std::find_if(at(first), end, [](const File& file) { return !file.isRead && !file.heading.folded; });
    if (next == end)
        return;
    next->isRead = true;
    m_reading = std::make_unique<QObject>();
    const api::CompareFile params{m_points, bytesOf(next->heading.path)};
    m_api.call(params, m_reading.get(), [this, params](Result<api::Change> change) {
        if (!change)
            return finishReading(params.path, nullptr, sentence(change.error()));
        auto withContent = [this, path = params.path,
                            file = std::move(*change)](Result<api::FileContent> content) mutable {
            // The diff is whole without the lines between its hunks.
            auto make = [file = std::move(file),
                         bytes = content ? std::move(content->data.data) : std::string()] {
                const bool fits = !bytes.empty() && bytes.size() == file.newSize;
                return std::make_shared<const DiffDocument>(DiffDocument::make(
                    wireOf(file.path), file.hunks, fits ? std::optional(wireOf(bytes)) : std::nullopt));
            };
            inBackground(m_reading.get(), std::move(make),
                         [this, path](const std::shared_ptr<const DiffDocument>& diff) {
                             finishReading(path, diff, {});
                         });
        };
        m_api.call(api::CompareContent{params.points, params.path}, m_reading.get(), std::move(withContent));
    });
}

void ComparisonPane::finishReading(const std::string& path, std::shared_ptr<const DiffDocument> diff,
                                   const QString& note)
{
    m_reading.release()->deleteLater();
    const auto file =
        std::ranges::find(m_files, wireOf(path), [](const File& each) { return each.heading.path; });
    if (file != m_files.end()) {
        file->diff = std::move(diff);
        if (!note.isEmpty())
            file->heading.note = note;
    }
    present();
}

void ComparisonPane::present()
{
    auto page = std::make_shared<DiffDocument>();
    for (const auto& file : m_files)
        page->append(file.heading, file.diff.get());
    if (m_unlisted > 0)
        page->append({.title = tr("and %1 more").arg(QLocale().toString(m_unlisted)),
                      .note = tr("“paddock compare” lists them all")},
                     nullptr);
    const bool wasShown = m_pages->currentWidget() == m_diff;
    m_pages->setCurrentWidget(m_diff);
    m_diff->setDocument(std::move(page), wasShown);
    m_fileButton->show();
    readNext();
}

} // namespace paddock::ui
