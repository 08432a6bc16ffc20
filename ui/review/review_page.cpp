#include "ui/review/review_page.h"

#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/review/action_bar.h"
#include "ui/review/comments.h"
#include "ui/review/file_list.h"
#include "ui/review/file_pane.h"
#include "ui/review/git_work_bar.h"
#include "ui/review/outcome.h"
#include "ui/review/review_panes.h"
#include "ui/review/sandbox_editor.h"
#include "ui/viewers/diff_view.h"

#include <QGuiApplication>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace paddock::ui {

ReviewPage::ReviewPage(std::unique_ptr<ReviewState> review, QWidget* parent)
    : QWidget(parent), m_review(std::move(review)), m_work(new GitWorkBar(*m_review, this)),
      m_pages(new QStackedWidget), m_placeholder(new Placeholder), m_panes(new ReviewPanes(*m_review)),
      m_bar(new ActionBar(*m_review))
{
    m_pages->addWidget(m_placeholder);
    m_pages->addWidget(m_panes);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_work);
    layout->addWidget(m_pages, 1);
    layout->addWidget(m_bar);
    addCommands();
    showContent();

    connect(m_work, &GitWorkBar::chosen, this, &ReviewPage::workChosen);
    connect(m_bar, &ActionBar::openRequested, m_panes, &ReviewPanes::open);
    connect(m_panes, &ReviewPanes::activityRequested, this, &ReviewPage::activityRequested);
    connect(m_placeholder, &Placeholder::retry, this, &ReviewPage::reloadIfVisible);
    connect(&m_review->api(), &Api::connected, this, &ReviewPage::reloadIfVisible);
    connect(m_review.get(), &ReviewState::changesChanged, this, &ReviewPage::showContent);
    connect(m_review.get(), &ReviewState::loadFailed, this, [this](const QString& reason) {
        // What is being read stays in view.
        if (m_pages->currentWidget() != m_panes)
            m_placeholder->showError(tr("The changes cannot be listed"), reason, true);
        else if (m_review->api().isConnected())
            m_bar->outcome().fail(reason, {{tr("Try again"), [this] {
                                                m_bar->outcome().clear();
                                                reloadIfVisible();
                                            }}});
    });
    // The user's own edits of the project raise no revision, and may have made or ended a conflict.
    connect(qGuiApp, &QGuiApplication::applicationStateChanged, this, [this](Qt::ApplicationState state) {
        if (state == Qt::ApplicationActive)
            reloadIfVisible();
    });
}

/// The widgets borrow the review, so they go first.
ReviewPage::~ReviewPage()
{
    m_review->disconnect();
    delete m_work;
    delete m_bar;
    delete m_panes;
}

void ReviewPage::addCommands()
{
    auto* comments = new Comments(*m_review, m_panes->pane(), m_panes);
    m_panes->addCommand(tr("Comment on the line…"), {Qt::Key_C}, [comments] { comments->edit(); });
    m_panes->addCommand(tr("Discard the hunk"), {Qt::Key_Delete}, [this] {
        if (m_panes->pane().diff().hasFocus())
            discardHunk();
        else
            m_bar->outcome().inform(
                tr("Put the cursor in a hunk first. Shift+Delete discards the whole file."));
    });
    m_panes->addCommand(tr("Discard the file or folder"), {Qt::SHIFT | Qt::Key_Delete},
                        [this] { discardFiles(); });
    m_panes->addCommand(tr("Export what is ticked"), {Qt::CTRL | Qt::Key_Return},
                        [this] { m_bar->exportTicked(); });
    connect(&m_panes->pane().diff(), &DiffView::discardRequested, this, &ReviewPage::discardHunk);
}

bool ReviewPage::mayDiscard()
{
    if (!m_review->work().isEmpty())
        m_bar->outcome().inform(tr("Only the sandbox's files can be discarded here. Leave this unticked, or "
                                   "choose Not needed for all of it."));
    return m_review->work().isEmpty();
}

void ReviewPage::discardHunk()
{
    if (!mayDiscard())
        return;
    const Change& change = m_panes->pane().shownChange();
    if (const QString hunk = m_panes->pane().diff().currentHunk(); !hunk.isEmpty() && !change.path.isEmpty())
        m_bar->editor().discard(
            {api::FileChoice{bytesOf(change.path), bytesOf(change.version), std::vector{bytesOf(hunk)}}});
}

void ReviewPage::discardFiles()
{
    if (!mayDiscard())
        return;
    const FileList& list = m_panes->list();
    std::vector<api::FileChoice> files;
    for (const auto& path : list.hasFocus() ? list.currentPaths() : QStringList(list.openPath()))
        if (const Change* change = m_review->find(path))
            files.push_back({bytesOf(path), bytesOf(change->version)});
    if (!files.empty())
        m_bar->editor().discard(files);
}

void ReviewPage::setSandbox(const api::Sandbox& sandbox)
{
    if (m_review->setSandbox(sandbox))
        reloadIfVisible();
}

void ReviewPage::reloadIfVisible()
{
    if (!isVisible() || m_review->sandbox().state == api::SandboxState::Starting)
        return;
    m_review->reload();
    m_work->watch();
}

void ReviewPage::showEvent(QShowEvent* /*event*/)
{
    m_work->stop();
    reloadIfVisible();
}

void ReviewPage::showContent()
{
    // Until there is a list, the page holds the focus for it.
    const bool waiting = !focusProxy() && window()->focusWidget() == this;
    const bool any = !m_review->changes().empty();
    const bool hadFocus = m_panes->isAncestorOf(window()->focusWidget());
    setFocusProxy(any ? m_panes : nullptr);
    if (!any && hadFocus)
        setFocus();
    m_pages->setCurrentWidget(any ? static_cast<QWidget*>(m_panes) : m_placeholder);
    if (any) {
        if (waiting)
            m_panes->setFocus();
    } else if (!m_review->isLoaded()) {
        m_placeholder->showLoading(tr("Looking for changes…"));
    } else {
        const bool running = m_review->sandbox().state == api::SandboxState::Running;
        const QStringList detail =
            QStringList(!m_review->work().isEmpty() ? tr("It has no changed files left.")
                        : running                   ? tr("Files appear here as they change in the sandbox.")
                                                    : tr("The sandbox has no changes left.")) +
            m_review->notes().mid(0, 5);
        m_placeholder->showEmpty(tr("Nothing to review"), detail.join('\n'));
    }
}

} // namespace paddock::ui
