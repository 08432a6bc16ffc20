#include "ui/review/comparison_pane.h"

#include "ui/client/api.h"
#include "ui/kit/background.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/review/diff_page.h"
#include "ui/viewers/diff_view.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QStackedWidget>
#include <ranges>

namespace paddock::ui {

ComparisonPane::ComparisonPane(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_heading(new QHBoxLayout), m_fileButton(new QPushButton),
      m_layoutButton(new QPushButton), m_pages(new QStackedWidget), m_placeholder(new Placeholder),
      m_diff(new DiffView), m_page(new DiffPage(*m_diff))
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
    connect(m_page, &DiffPage::presented, this, [this] {
        m_pages->setCurrentWidget(m_diff);
        m_fileButton->show();
    });
}

Placeholder& ComparisonPane::instead()
{
    m_page->clear();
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
                   if (!reply) {
                       instead().showError(tr("These points cannot be compared"), sentence(reply.error()),
                                           reply.error().code() != Error::Code::Limit);
                       return finishLoad();
                   }
                   inBackground(m_listing.get(),
                                ChangeList::maker(std::move(reply->changes), QString::number(++m_loads)),
                                [this](const std::shared_ptr<const ChangeList>& made) {
                                    list(made);
                                    finishLoad();
                                });
               });
}

void ComparisonPane::finishLoad()
{
    m_listing.release()->deleteLater();
    m_isListing = false;
    if (std::exchange(m_isStale, false))
        load();
}

void ComparisonPane::list(const std::shared_ptr<const ChangeList>& list)
{
    if (list->changes.empty())
        return instead().showEmpty(tr("No difference"), tr("The files are the same at both points."));
    m_fileButton->setText(counted(std::ssize(list->changes), tr("1 file"), tr("%1 files")));
    QStringList order;
    for (const bool ignored : {false, true})
        for (const Change& change : list->changes)
            if (change.ignored == ignored)
                order << change.path;
    m_page->show({&m_api, m_points}, list, order);
}

void ComparisonPane::fillFileMenu()
{
    constexpr std::size_t mostOffered = 200;
    QMenu* menu = m_fileButton->menu();
    menu->clear();
    for (const DiffFile& file : m_diff->document().files | std::views::take(mostOffered)) {
        QString title = fontMetrics().elidedText(file.title, Qt::ElideMiddle, theme::space(120));
        menu->addAction(title.replace('&', "&&"), this, [this, path = file.path] { m_page->goTo(path); });
    }
}

} // namespace paddock::ui
