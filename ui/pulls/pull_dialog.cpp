#include "ui/pulls/pull_dialog.h"

#include "ui/client/pull_status.h"
#include "ui/client/state.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/pulls/forward_dialog.h"
#include "ui/pulls/merge_dialogs.h"

#include <QBoxLayout>
#include <QDesktopServices>
#include <QPushButton>
#include <QUrl>
#include <algorithm>

namespace paddock::ui {
namespace {

constexpr qsizetype longestShownComment = 600;
constexpr std::size_t mostShownChecks = 8;

QPushButton* makePullLink(const QString& text, const QString& name)
{
    auto* link = new QPushButton(text);
    theme::makeLink(link);
    link->setAutoDefault(false);
    link->setAccessibleName(name);
    return link;
}

} // namespace

PullDialog::PullDialog(const State& state, Launcher& launcher, const api::Sandbox& sandbox, QWidget* parent)
    : Dialog(tr("Pull request %1")
                 .arg(PullStatus::numberOf(sandbox.pullRequest.value_or(api::PullRequestStatus()))),
             tr("Merge…"), parent),
      m_launcher(launcher), m_sandbox(sandbox),
      m_pull{sandbox.pullRequest.value_or(api::PullRequestStatus())},
      m_title(new Paragraph({}, theme::Font::Strong)),
      m_facts(new Paragraph({}, theme::Font::Body, theme::Color::Muted)), m_list(new ScrollColumn)
{
    const QUrl page(wireOf(m_pull.status.url));
    auto* browse = makePullLink(tr("Open on %1").arg(page.host(QUrl::FullyEncoded)), {});
    auto* again = makePullLink(tr("Refresh"), {});
    auto* links = new QHBoxLayout;
    links->addWidget(m_facts, 1);
    links->addWidget(again, 0, Qt::AlignTop);
    links->addWidget(browse, 0, Qt::AlignTop);
    m_list->setAccessibleName(tr("Checks and comments"));
    body().addWidget(m_title);
    body().addLayout(links);
    body().addWidget(m_list);
    cancelButton().setText(tr("Close"));

    connect(browse, &QPushButton::clicked, this, [page] { QDesktopServices::openUrl(page); });
    connect(again, &QPushButton::clicked, this, &PullDialog::load);
    connect(this, &Dialog::submitted, this, &PullDialog::takeNextStep);
    connect(&state, &State::sandboxesChanged, this, [this, &state] {
        const auto* now = state.findSandbox(m_sandbox.name);
        if (!now)
            return reject();
        const bool isNews = now->pullRequest != m_sandbox.pullRequest && now->pullRequest != m_pull.status;
        m_sandbox = *now;
        if (isNews && !isBusy())
            load();
    });
    load();
}

void PullDialog::load()
{
    showBusy(tr("Asking GitHub…"));
    m_launcher.call(m_sandbox.project, api::PullGet{m_sandbox.name}, this,
                    [this](const Result<api::PullRequest>& reply) { take(reply); });
}

void PullDialog::take(const Result<api::PullRequest>& reply)
{
    using enum api::PullRequestState;
    if (!reply)
        return showError(reply.error());
    m_pull = *reply;
    const auto& status = m_pull.status;
    m_title->setText(shown(m_pull.title));
    QString facts = tr("%1 into %2");
    for (const auto& fact : PullStatus::factsOf(status, theme::Font::Body))
        facts += " · " + fact.text;
    if (m_pull.conflicts)
        facts += " · " + tr("conflicts with its base");
    m_facts->compose(facts,
                     {{shown(status.branch), theme::Font::Mono}, {shown(m_pull.base), theme::Font::Mono}});

    auto& rows = m_list->rows();
    clearLayout(rows);
    rows.addWidget(new Label(tr("Checks"), theme::Font::Caption, theme::Color::Muted));
    // Those that failed come first, and are all shown.
    const std::size_t failed =
        std::ranges::count(m_pull.checks, api::ChecksState::Failed, &api::PullCheck::state);
    const std::size_t listed = std::min(m_pull.checks.size(), std::max(failed, mostShownChecks));
    for (std::size_t at = 0; at < listed; ++at)
        addCheck(m_pull.checks[at]);
    if (const auto more = static_cast<qint64>(m_pull.checks.size() - listed); more > 0 || listed == 0)
        rows.addWidget(
            new Label(listed == 0 ? tr("None so far.") : tr("And %1 more that have not failed.").arg(more),
                      theme::Font::Body, theme::Color::Muted));
    if (!m_pull.comments.empty())
        rows.addWidget(new Label(tr("Comments, newest first"), theme::Font::Caption, theme::Color::Muted));
    for (auto comment = m_pull.comments.crbegin(); comment != m_pull.comments.crend(); ++comment)
        addComment(*comment);
    if (!m_pull.problem.empty())
        rows.addWidget(
            new Paragraph(tr("The comments on lines are missing.") + ' ' + sentence(m_pull.problem),
                          theme::Font::Body, theme::Color::Bad));

    actionButton().setText(status.state == Draft    ? tr("Ready for review")
                           : status.state == Merged ? tr("Clean up…")
                                                    : tr("Merge…"));
    showIdle();
    actionButton().setVisible(status.state != Closed);
    makeCancelTheDefault();
}

void PullDialog::addCheck(const api::PullCheck& check)
{
    using enum api::ChecksState;
    const auto name = shown(check.name);
    auto* row = new QWidget;
    auto* line = new QHBoxLayout(row);
    line->setContentsMargins({});
    line->addWidget(check.state == Failed   ? new Mark(Symbol::Cross, theme::Color::Bad)
                    : check.state == Passed ? new Mark(Symbol::Tick, theme::Color::Good)
                                            : new Mark(check.state == Pending ? Symbol::Ring : Symbol::Dash));
    const auto word = check.state == Failed    ? tr("failed")
                      : check.state == Passed  ? tr("passed")
                      : check.state == Pending ? tr("running")
                                               : tr("skipped");
    line->addWidget(new Paragraph(name + " · " + word), 1);
    m_list->rows().addWidget(row);
    if (check.state != Failed)
        return;
    auto* send = makePullLink(tr("Send the log…"), tr("Send the log of %1").arg(name));
    line->addWidget(send);
    connect(send, &QPushButton::clicked, this, [this, wanted = check.name] {
        showBusy(tr("Fetching the log…"));
        m_launcher.call(m_sandbox.project, api::PullLog{.sandbox = m_sandbox.name, .check = wanted}, this,
                        [this](const Result<api::PullLog::Reply>& reply) {
                            if (!reply)
                                return showError(reply.error());
                            showIdle();
                            offerToSend(reply->prompt);
                        });
    });
}

void PullDialog::addComment(const api::PullComment& comment)
{
    QString who = shown(comment.author);
    if (comment.verdict == api::ReviewsState::ChangesRequested)
        who += " · " + tr("asked for changes");
    if (comment.verdict == api::ReviewsState::Approved)
        who += " · " + tr("approved");
    if (!comment.path.empty())
        who += " · " + shown(comment.path) +
               (comment.line > 0 ? ':' + QString::number(comment.line) : QString());
    auto* send = makePullLink(tr("Send…"), tr("Send the comment of %1").arg(who));
    auto* head = new QHBoxLayout;
    head->addWidget(new Paragraph(who, theme::Font::Small, theme::Color::Muted), 1);
    head->addWidget(send);
    const auto words = wireOf(comment.body);
    auto* card = new Box(theme::Color::Surface, theme::Color::Border);
    auto* layout = new QVBoxLayout(card);
    layout->setSpacing(theme::space(1));
    layout->addLayout(head);
    layout->addWidget(
        new Paragraph(words.size() > longestShownComment ? words.left(longestShownComment) + u'…' : words));
    m_list->rows().addWidget(card);
    connect(send, &QPushButton::clicked, this, [this, prompt = comment.prompt] { offerToSend(prompt); });
}

void PullDialog::offerToSend(const std::string& prompt)
{
    auto* dialog = new ForwardDialog(m_launcher, m_sandbox, prompt, this);
    connect(dialog, &QDialog::accepted, this, &QDialog::accept);
    dialog->open();
}

void PullDialog::takeNextStep()
{
    if (m_pull.status.state == api::PullRequestState::Draft) {
        showBusy(tr("Telling GitHub…"));
        return m_launcher.call(m_sandbox.project, api::PullReady{m_sandbox.name}, this,
                               [this](const Result<api::PullRequest>& reply) { take(reply); });
    }
    if (m_pull.status.state == api::PullRequestState::Merged)
        (new CleanUpDialog(m_launcher, m_sandbox, parentWidget()))->open();
    else
        (new MergeDialog(m_launcher, m_sandbox, m_pull, parentWidget()))->open();
    accept();
}

} // namespace paddock::ui
