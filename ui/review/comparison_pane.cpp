#include "ui/review/comparison_pane.h"

#include "ui/client/api.h"
#include "ui/kit/background.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/splitters.h"
#include "ui/kit/wording.h"
#include "ui/review/rows.h"
#include "ui/viewers/diff_view.h"

#include <QBoxLayout>
#include <QSplitter>
#include <QStackedWidget>

namespace paddock::ui {

ComparisonPane::ComparisonPane(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_pages(new QStackedWidget),
      m_rows(new KeyedRows({{tr("File")}, {tr("Change"), 9}, {tr("Lines"), 11, Qt::AlignRight}}, this)),
      m_files(new Table(m_rows, tr("Files that differ"))), m_filePages(new QStackedWidget),
      m_diff(new DiffView)
{
    m_diff->setControls({});
    m_filePages->addWidget(new Placeholder);
    m_filePages->addWidget(m_diff);
    auto* split = new QSplitter(Qt::Vertical);
    split->addWidget(m_files);
    split->addWidget(m_filePages);
    split->setChildrenCollapsible(false);
    split->setSizes({1000, 2800});
    rememberSplitter(split, "comparison");
    m_pages->addWidget(new Placeholder);
    m_pages->addWidget(split);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_pages);

    connect(&instead(*m_pages), &Placeholder::retry, this, &ComparisonPane::load);
    connect(&instead(*m_filePages), &Placeholder::retry, this, [this] { open(m_path); });
    connect(m_files->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
                if (!m_rows->isFilling())
                    open(m_rows->keyAt(index));
            });
}

Placeholder& ComparisonPane::instead(QStackedWidget& pages)
{
    pages.setCurrentIndex(0);
    return *static_cast<Placeholder*>(pages.currentWidget());
}

void ComparisonPane::setSideBySide(bool sideBySide)
{
    m_diff->setSideBySide(sideBySide);
}

void ComparisonPane::compare(const api::Points& points)
{
    if (std::exchange(m_points, points) != points) {
        m_opening.reset();
        m_shownPath.clear();
        m_isListing = false;
        instead(*m_pages).showLoading(tr("Comparing…"));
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
               [this](const Result<api::CompareChanges::Reply>& reply) {
                   m_isListing = false;
                   if (reply)
                       list(reply->changes);
                   else
                       instead(*m_pages).showError(tr("These points cannot be compared"),
                                                   sentence(reply.error()),
                                                   reply.error().code() != Error::Code::Limit);
                   if (std::exchange(m_isStale, false))
                       load();
               });
}

void ComparisonPane::list(const std::vector<api::Change>& changes)
{
    using theme::Color;
    using theme::Font;
    constexpr std::ptrdiff_t mostListed = 2000;
    if (changes.empty())
        return instead(*m_pages).showEmpty(tr("No difference"), tr("The files are the same at both points."));
    const QMap<api::ChangeStatus, QString> words{{api::ChangeStatus::Added, tr("added")},
                                                 {api::ChangeStatus::Modified, tr("modified")},
                                                 {api::ChangeStatus::Deleted, tr("deleted")},
                                                 {api::ChangeStatus::Renamed, tr("renamed")}};
    QList<KeyedRows::Row> rows;
    for (std::ptrdiff_t at = 0; at < std::min(std::ssize(changes), mostListed); ++at) {
        const auto& change = changes[at];
        const auto from = change.oldPath.empty() ? QString() : shown(change.oldPath) + " → ";
        const auto lines = QString("+%1 −%2").arg(change.added).arg(change.removed);
        rows.append({wireOf(change.path),
                     {{from + shown(change.path), Font::Mono},
                      {change.ignored ? tr("ignored") : words[change.status], Font::Body, Color::Muted},
                      {change.summary.empty() ? lines : QString(), Font::Body, Color::Muted}}});
    }
    if (std::ssize(changes) > mostListed)
        rows.append({{},
                     {{tr("and %1 more").arg(QLocale().toString(std::ssize(changes) - mostListed)),
                       Font::Body, Color::Muted},
                      {},
                      {}}});
    if (m_path.isEmpty() || std::ranges::count(rows, m_path, &KeyedRows::Row::key) == 0)
        m_path = rows.first().key;
    m_rows->show(rows, *m_files, m_path);
    m_pages->setCurrentIndex(1);
    open(m_path);
}

void ComparisonPane::open(const QString& path)
{
    m_path = path;
    m_opening = std::make_unique<QObject>();
    if (path.isEmpty())
        return instead(*m_filePages)
            .showEmpty(tr("There are too many files to list"), tr("“paddock compare” lists them all."));
    if (path != m_shownPath)
        instead(*m_filePages).showLoading(tr("Comparing…"));
    const api::CompareFile params{m_points, bytesOf(path)};
    m_api.call(params, m_opening.get(), [this, params](Result<api::Change> change) {
        if (!change)
            return instead(*m_filePages)
                .showError(tr("This change cannot be shown"), sentence(change.error()), true);
        if (change->hunks.empty())
            return instead(*m_filePages)
                .showEmpty(change->summary.empty() ? tr("No lines changed") : shown(change->summary));
        // The diff is whole without the lines between its hunks.
        m_api.call(api::CompareContent{params.points, params.path}, m_opening.get(),
                   [this, file = std::move(*change)](Result<api::FileContent> content) mutable {
                       present(std::move(file), content ? std::move(content->data.data) : std::string());
                   });
    });
}

void ComparisonPane::present(api::Change change, std::string bytes)
{
    auto make = [change = std::move(change), bytes = std::move(bytes)] {
        std::optional<QString> content;
        if (!bytes.empty() && bytes.size() == change.newSize)
            content = wireOf(bytes);
        return std::make_shared<const DiffDocument>(
            DiffDocument::make(wireOf(change.path), change.hunks, content));
    };
    inBackground(m_opening.get(), std::move(make),
                 [this](const std::shared_ptr<const DiffDocument>& document) {
                     m_diff->setDocument(document, std::exchange(m_shownPath, m_path) == m_path);
                     m_filePages->setCurrentWidget(m_diff);
                 });
}

} // namespace paddock::ui
