#include "ui/review/comparison_pane.h"

#include "ui/client/api.h"
#include "ui/kit/background.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/splitters.h"
#include "ui/kit/wording.h"
#include "ui/review/rows.h"
#include "ui/viewers/diff_view.h"

#include <QBoxLayout>
#include <QJsonArray>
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

void ComparisonPane::compare(const QJsonObject& points)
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
    m_api.call("compare.changes", m_points, m_listing.get(), [this](const Api::Reply& reply) {
        m_isListing = false;
        if (reply)
            list((*reply)["changes"].toArray());
        else
            instead(*m_pages).showError(tr("These points cannot be compared"), sentence(reply.error()),
                                        reply.error().code() != Error::Code::Limit);
        if (std::exchange(m_isStale, false))
            load();
    });
}

void ComparisonPane::list(const QJsonArray& changes)
{
    using theme::Color;
    using theme::Font;
    constexpr qsizetype mostListed = 2000;
    if (changes.isEmpty())
        return instead(*m_pages).showEmpty(tr("No difference"), tr("The files are the same at both points."));
    const QMap<QString, QString> words{{"added", tr("added")},
                                       {"modified", tr("modified")},
                                       {"deleted", tr("deleted")},
                                       {"renamed", tr("renamed")}};
    QList<KeyedRows::Row> rows;
    for (qsizetype at = 0; at < std::min(changes.size(), mostListed); ++at) {
        const auto change = changes[at];
        const auto from = change["old_path"].isString() ? shown(change["old_path"]) + " → " : QString();
        const auto lines = QString("+%1 −%2").arg(change["added"].toInt()).arg(change["removed"].toInt());
        rows.append({change["path"].toString(),
                     {{from + shown(change["path"]), Font::Mono},
                      {change["ignored"].toBool() ? tr("ignored") : words[change["status"].toString()],
                       Font::Body, Color::Muted},
                      {change["summary"].isString() ? QString() : lines, Font::Body, Color::Muted}}});
    }
    if (changes.size() > mostListed)
        rows.append({{},
                     {{tr("and %1 more").arg(QLocale().toString(changes.size() - mostListed)), Font::Body,
                       Color::Muted},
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
    auto params = m_points;
    params["path"] = path;
    m_api.call("compare.file", params, m_opening.get(), [this, params](const Api::Reply& reply) {
        if (!reply)
            return instead(*m_filePages)
                .showError(tr("This change cannot be shown"), sentence(reply.error()), true);
        const auto change = reply->toObject();
        if (change["hunks"].toArray().isEmpty())
            return instead(*m_filePages)
                .showEmpty(change["summary"].isString() ? shown(change["summary"]) : tr("No lines changed"));
        // The diff is whole without the lines between its hunks.
        m_api.call("compare.content", params, m_opening.get(), [this, change](const Api::Reply& content) {
            present(change, content.value_or(QJsonValue())["data"].toString());
        });
    });
}

void ComparisonPane::present(const QJsonObject& change, const QString& encodedContent)
{
    const auto make = [change, encodedContent] {
        const auto bytes = QByteArray::fromBase64(encodedContent.toLatin1());
        std::optional<QString> content;
        if (!bytes.isEmpty() && bytes.size() == change["new_size"].toInteger())
            content = wireOf(bytes.toStdString());
        return std::make_shared<const DiffDocument>(
            DiffDocument::make(change["path"].toString(), change["hunks"].toArray(), content));
    };
    inBackground(m_opening.get(), make, [this](const std::shared_ptr<const DiffDocument>& document) {
        m_diff->setDocument(document, std::exchange(m_shownPath, m_path) == m_path);
        m_filePages->setCurrentWidget(m_diff);
    });
}

} // namespace paddock::ui
