#include "ui/review/review_page.h"

#include "ui/kit/placeholder.h"
#include "ui/kit/splitters.h"
#include "ui/kit/wording.h"
#include "ui/review/action_bar.h"
#include "ui/review/comment_list.h"
#include "ui/review/comment_store.h"
#include "ui/review/diff_comments.h"
#include "ui/review/file_list.h"
#include "ui/review/file_pane.h"
#include "ui/review/git_work_bar.h"
#include "ui/review/outcome.h"
#include "ui/review/review_panes.h"
#include "ui/review/sandbox_editor.h"
#include "ui/review/scope_bar.h"
#include "ui/viewers/diff_view.h"

#include <QCheckBox>
#include <QGuiApplication>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace paddock::ui {

using Scope = ShownChanges::Scope;

ReviewPage::ReviewPage(std::unique_ptr<ReviewState> review, QWidget* parent)
    : QWidget(parent), m_review(std::move(review)), m_changes(std::make_unique<ShownChanges>(*m_review)),
      m_work(new GitWorkBar(*m_review, this)), m_scopes(new ScopeBar(*m_changes)),
      m_pages(new QStackedWidget), m_placeholder(new Placeholder), m_panes(new ReviewPanes(*m_changes)),
      m_comments(new CommentList(m_review->comments())), m_bar(new ActionBar(*m_review))
{
    m_pages->addWidget(m_placeholder);
    m_pages->addWidget(m_panes);
    m_pages->addWidget(m_comments);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_work);
    layout->addWidget(m_scopes);
    layout->addWidget(m_pages, 1);
    layout->addWidget(m_bar);
    addComments();
    addCommands();
    showContent();

    connect(m_work, &GitWorkBar::chosen, this, &ReviewPage::workChosen);
    connect(m_bar, &ActionBar::openRequested, this, [this](const QString& path) {
        m_scopes->choose(Scope::Unexported);
        m_panes->open(path);
    });
    connect(m_scopes, &ScopeBar::showsCommentsChanged, this, &ReviewPage::showContent);
    connect(&m_scopes->onePage(), &QCheckBox::toggled, this, [this](bool onePage) {
        prefersOnePage() = onePage;
        m_panes->setOnePage(onePage);
    });
    connect(m_panes, &ReviewPanes::activityRequested, this, &ReviewPage::activityRequested);
    connect(m_placeholder, &Placeholder::retry, this, &ReviewPage::reloadIfVisible);
    connect(&m_review->api(), &Api::connected, this, &ReviewPage::reloadIfVisible);
    connect(m_review.get(), &ReviewState::changesChanged, this,
            [this] { m_changes->refresh(isVisible() && isActiveWindow()); });
    connect(m_changes.get(), &ShownChanges::changed, this, &ReviewPage::showContent);
    connect(m_review.get(), &ReviewState::loadFailed, this, [this](const QString& reason) {
        // What is being read stays in view.
        if (m_pages->currentWidget() == m_placeholder)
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
    m_changes->disconnect();
    m_review->comments().disconnect();
    delete m_work;
    delete m_scopes;
    delete m_comments;
    delete m_bar;
    delete m_panes;
}

void ReviewPage::addComments()
{
    auto* comments =
        new DiffComments(m_review->comments(), m_panes->pane().diff(), bytesOf(m_review->work()));
    m_panes->addCommand(tr("Comment on the line…"), {Qt::Key_C}, [comments] { comments->write(); });
    connect(comments, &DiffComments::failed, this, [this](const QString& problem) {
        m_bar->outcome().fail(tr("Your comment is not saved yet.") + ' ' + problem);
    });
    connect(&m_review->comments(), &CommentStore::loadFailed, this, [this](const QString& reason) {
        if (m_review->api().isConnected())
            m_bar->outcome().fail(tr("The comments cannot be listed.") + ' ' + reason);
    });
    connect(m_comments, &CommentList::placeChosen, this, &ReviewPage::showFile);
    connect(m_bar, &ActionBar::answerRequested, this, [this] { m_scopes->choose(Scope::SinceLooked); });
}

void ReviewPage::showFile(const QString& path)
{
    const auto open = [this, path] {
        if (m_changes->find(path))
            m_panes->open(path);
        else
            m_bar->outcome().inform(tr("%1 has no change to show.").arg(shown(path)));
    };
    if (m_changes->find(path) || m_changes->scope() == Scope::Everything || !m_review->work().isEmpty()) {
        m_scopes->showComments(m_changes->find(path) == nullptr);
        return open();
    }
    m_scopes->choose(Scope::Everything);
    connect(&m_panes->list(), &FileList::rebuilt, this, open, Qt::SingleShotConnection);
}

void ReviewPage::addCommands()
{
    m_panes->addCommand(tr("One page or one file at a time"), {Qt::Key_A},
                        [this] { m_scopes->onePage().toggle(); });
    connect(&m_panes->pane(), &FilePane::picturesRequested, this, [this](const QString& path) {
        m_scopes->onePage().setChecked(false);
        m_panes->open(path);
    });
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
    else if (m_changes->scope() != Scope::Unexported)
        m_bar->outcome().inform(
            tr("A discard goes back to what was last exported, so choose Unexported first."));
    return m_review->work().isEmpty() && m_changes->scope() == Scope::Unexported;
}

void ReviewPage::discardHunk()
{
    if (!mayDiscard())
        return;
    const DiffView& diff = m_panes->pane().diff();
    if (const QString hunk = diff.currentHunk(); !hunk.isEmpty() && !m_panes->pane().shownPath().isEmpty())
        m_bar->editor().discard({api::FileChoice{bytesOf(diff.pathAtCursor()),
                                                 bytesOf(m_panes->pane().shownVersion(diff.pathAtCursor())),
                                                 std::vector{bytesOf(hunk)}}});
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
    m_scopes->onePage().setChecked(prefersOnePage());
    m_work->stop();
    reloadIfVisible();
}

void ReviewPage::showContent()
{
    // Until there is a list, the page holds the focus for it.
    const bool waiting = !focusProxy() && window()->focusWidget() == this;
    const bool any = !m_changes->list()->changes.empty() && !m_scopes->showsComments();
    const bool hadFocus = m_panes->isAncestorOf(window()->focusWidget());
    setFocusProxy(any ? m_panes : nullptr);
    if (!any && hadFocus)
        setFocus();
    m_pages->setCurrentWidget(m_scopes->showsComments() ? static_cast<QWidget*>(m_comments)
                              : any                     ? static_cast<QWidget*>(m_panes)
                                                        : m_placeholder);
    if (any && waiting)
        m_panes->setFocus();
    if (m_pages->currentWidget() == m_placeholder)
        showPlaceholder();
}

void ReviewPage::showPlaceholder()
{
    if (!m_changes->isLoaded())
        return m_placeholder->showLoading(tr("Looking for changes…"));
    if (!m_changes->error().isEmpty())
        return m_placeholder->showError(tr("The changes cannot be listed"), m_changes->error(), true);
    const auto& points = m_changes->points();
    const api::Sandbox& sandbox = m_review->sandbox();
    if (m_changes->scope() == Scope::SinceLooked)
        return m_placeholder->showEmpty(tr("No file has changed since"));
    if (m_changes->scope() == Scope::Everything)
        return m_placeholder->showEmpty(tr("The files are as they were at the start"));
    if (m_changes->scope() == Scope::LastTurn)
        return m_placeholder->showEmpty(points.turn == 0 ? tr("There has been no turn yet")
                                        : points.from.empty() || points.to.empty()
                                            ? tr("This turn's diff is not kept")
                                            : tr("This turn has changed no file"));
    const auto& branch = m_review->extras().destination;
    QStringList detail(!m_review->work().isEmpty() ? tr("It has no changed files left.")
                       : !branch.empty() ? tr("Everything has gone to the branch %1.").arg(shown(branch))
                       : sandbox.state == api::SandboxState::Running
                           ? tr("Files appear here as they change in the sandbox.")
                           : tr("The sandbox has no changes left."));
    if (sandbox.exports > 0 && m_review->work().isEmpty())
        detail << tr("What you have exported is under Everything.");
    m_placeholder->showEmpty(tr("Nothing to review"), (detail + m_review->notes().mid(0, 5)).join('\n'));
}

} // namespace paddock::ui
