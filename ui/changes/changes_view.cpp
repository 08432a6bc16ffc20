#include "ui/changes/changes_view.h"

#include "ui/changes/export_bar.h"
#include "ui/changes/outcome.h"
#include "ui/changes/review_panes.h"
#include "ui/common/placeholder.h"

#include <QStackedWidget>
#include <QVBoxLayout>

namespace paddock::ui {

ChangesView::ChangesView(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_pages(new QStackedWidget), m_placeholder(new Placeholder),
      m_panes(new ReviewPanes), m_bar(new ExportBar)
{
    m_pages->addWidget(m_placeholder);
    m_pages->addWidget(m_panes);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_pages, 1);
    layout->addWidget(m_bar);
    setFocusProxy(m_panes);

    m_panes->addCommand(tr("Export what is ticked"), {Qt::CTRL | Qt::Key_Return},
                        [this] { m_bar->exportToProject(); });
    connect(m_bar, &ExportBar::openRequested, m_panes, &ReviewPanes::open);
    connect(m_placeholder, &Placeholder::retry, this, &ChangesView::reloadIfVisible);
    connect(&api, &Api::connected, this, &ChangesView::reloadIfVisible);
    connect(&api, &Api::notification, this, [this](const QString& method, const QJsonObject& params) {
        if (method == "state.removed")
            forget(params["name"].toString());
    });
}

ChangesView::~ChangesView()
{
    setReview(nullptr);
}

void ChangesView::setSandbox(const QJsonObject& sandbox)
{
    const QString name = sandbox["name"].toString();
    if (name.isEmpty())
        return setReview(nullptr);
    if (m_reviews.contains(name) && m_reviews[name]->sandbox()["created"] != sandbox["created"])
        forget(name);
    if (!m_reviews.contains(name))
        m_reviews[name] = new ReviewState(m_api, this);
    ReviewState* review = m_reviews[name];
    const bool outOfDate = review->setSandbox(sandbox) || review != m_review;
    if (review != m_review)
        setReview(review);
    if (outOfDate)
        reloadIfVisible();
}

void ChangesView::forget(const QString& name)
{
    ReviewState* review = m_reviews.take(name);
    if (review == m_review)
        setReview(nullptr);
    delete review;
}

void ChangesView::setReview(ReviewState* review)
{
    if (m_review)
        m_review->disconnect(this);
    m_review = review;
    m_panes->setReview(review);
    m_bar->setReview(review);
    showContent();
    if (!review)
        return;
    connect(review, &ReviewState::changesChanged, this, &ChangesView::showContent);
    connect(review, &ReviewState::loadFailed, this, [this](const QString& reason) {
        // What is being read stays in view.
        if (m_pages->currentWidget() != m_panes)
            m_placeholder->showError(tr("The changes cannot be listed"), reason, true);
        else if (m_api.isConnected())
            m_bar->outcome().fail(reason, {{tr("Try again"), [this] { reloadIfVisible(); }}});
    });
}

void ChangesView::reloadIfVisible()
{
    if (m_review && isVisible() && m_review->sandbox()["state"] != "starting")
        m_review->reload();
}

/// The user's own edits of the project raise no revision, so coming back to the tab looks again too.
void ChangesView::showEvent(QShowEvent* /*event*/)
{
    reloadIfVisible();
}

void ChangesView::showContent()
{
    const bool loaded = m_review && m_review->isLoaded();
    if (loaded && !m_review->changes().empty()) {
        const bool hadFocus = m_pages->currentWidget() != m_panes && window()->focusWidget() == nullptr;
        m_pages->setCurrentWidget(m_panes);
        if (hadFocus)
            m_panes->setFocus();
        return;
    }
    m_pages->setCurrentWidget(m_placeholder);
    if (!m_review) {
        m_placeholder->showEmpty({});
    } else if (!loaded) {
        m_placeholder->showLoading(tr("Looking for changes…"));
    } else {
        const bool running = m_review->sandbox()["state"] == "running";
        const QStringList detail =
            QStringList(running ? tr("Files appear here as they change in the sandbox.")
                                : tr("The sandbox holds nothing that your project lacks.")) +
            m_review->notes().mid(0, 5);
        m_placeholder->showEmpty(tr("Nothing to review"), detail.join('\n'));
    }
}

} // namespace paddock::ui
