#include "ui/pulls/merge_dialogs.h"

#include "ui/client/pull_status.h"
#include "ui/client/status.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>

namespace paddock::ui {

MergeDialog::MergeDialog(Launcher& launcher, const api::Sandbox& sandbox, const api::PullRequest& pull,
                         QWidget* parent)
    : Dialog(tr("Merge %1 into %2?").arg(PullStatus::numberOf(pull.status), shown(pull.base)), tr("Merge"),
             parent)
{
    auto* how = new QComboBox;
    how->setAccessibleName(tr("How to merge"));
    // In the order of api::MergeMethod.
    how->addItems({tr("Squash into one commit"), tr("Make a merge commit"), tr("Rebase the commits")});
    body().addWidget(new Paragraph(PullStatus::summaryOf(pull.status)));
    if (sandbox.changes > 0)
        body().addWidget(
            new Paragraph(counted(sandbox.changes, tr("1 changed file of the sandbox is not in it."),
                                  tr("%1 changed files of the sandbox are not in it.")),
                          theme::Font::Body, theme::Color::Bad));
    body().addWidget(how);
    body().addWidget(new Paragraph(tr("GitHub merges it in your name. Paddock cannot undo that."),
                                   theme::Font::Body, theme::Color::Muted));
    makeCancelTheDefault();
    connect(this, &Dialog::submitted, this, [this, how, sandbox, head = pull.head, &launcher] {
        showFinishing(tr("Merging…"));
        const api::PullMerge params{
            .sandbox = sandbox.name, .how = static_cast<api::MergeMethod>(how->currentIndex()), .head = head};
        launcher.call(sandbox.project, params, this, [this](const Result<api::PullRequest>& reply) {
            reply ? accept() : showError(reply.error());
        });
    });
}

CleanUpDialog::CleanUpDialog(Launcher& launcher, const api::Sandbox& sandbox, QWidget* parent)
    : Dialog(tr("Clean up after %1?").arg(Status::titleOf(sandbox)), tr("Clean up"), parent)
{
    const auto pull = sandbox.pullRequest.value_or(api::PullRequestStatus());
    auto* what = new Paragraph;
    what->compose(tr("%1 has been merged. This removes the sandbox, and deletes your local branch %2."),
                  {{PullStatus::numberOf(pull), theme::Font::Body}, {shown(pull.branch), theme::Font::Mono}});
    auto* terms = new Paragraph(tr("Nothing is removed if either has work that was not merged. “Recently "
                                   "removed” can bring the sandbox back, and your checkout stays as it is."),
                                theme::Font::Body, theme::Color::Muted);
    body().addWidget(what);
    body().addWidget(terms);
    connect(this, &Dialog::submitted, this, [=, this, &launcher] {
        showFinishing(tr("Cleaning up…"));
        launcher.call(sandbox.project, api::PullCleanUp{sandbox.name}, this,
                      [=, this](const Result<api::PullCleanUp::Reply>& reply) {
                          if (!reply)
                              return showError(reply.error());
                          if (reply->kept.empty())
                              return accept();
                          what->compose(tr("The sandbox was removed. The branch %1 stays, since %2."),
                                        {{shown(reply->branch), theme::Font::Mono},
                                         {shown(reply->kept), theme::Font::Body}});
                          terms->hide();
                          showIdle();
                          actionButton().hide();
                          cancelButton().setText(tr("Close"));
                      });
    });
}

} // namespace paddock::ui
