#include "ui/window/remove_dialog.h"

#include "ui/client/api.h"
#include "ui/client/status.h"
#include "ui/kit/click_guard.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {
namespace {

QString listedLosses(const std::vector<std::string>& first, qint64 total)
{
    constexpr qsizetype mostListed = 8;
    constexpr qsizetype longestName = 120;
    QStringList names;
    for (qsizetype at = 0; at < std::min<qsizetype>(std::ssize(first), mostListed); ++at) {
        const QString name = shown(first[at]);
        names << (name.size() > longestName ? u'…' + name.right(longestName) : name);
    }
    if (const auto more = total - names.size(); more > 0)
        names << RemoveDialog::tr("and %1 more").arg(QLocale().toString(more));
    return names.join('\n');
}

} // namespace

RemoveDialog::RemoveDialog(Api& api, const api::Sandbox& sandbox, QWidget* parent)
    : Dialog(tr("Remove %1?").arg(Status::titleOf(sandbox)), tr("Remove"), parent), m_api(api),
      m_name(sandbox.name), m_loss(new Paragraph(tr("It may have work that was not exported."))),
      m_terms(new Paragraph({}, theme::Font::Body, theme::Color::Muted))
{
    body().addWidget(m_loss);
    body().addWidget(m_terms);
    theme::makeDestructive(&actionButton());
    connect(this, &Dialog::submitted, this, [this] {
        // Without force, the daemon looks again itself.
        if (hasWork())
            look([this] { remove(); });
        else
            remove();
    });
    look();
}

void RemoveDialog::look(const std::function<void()>& unchanged)
{
    showBusy(tr("Looking for work…"));
    makeCancelTheDefault();
    m_api.call(api::SandboxLeftovers{m_name}, this,
               [this, unchanged](const Result<api::SandboxLeftovers::Reply>& reply) {
                   const auto before = std::exchange(m_left, reply ? std::optional(*reply) : std::nullopt);
                   if (unchanged && m_left == before)
                       return unchanged();
                   showLosses();
                   if (reply)
                       showIdle();
                   else
                       showError(reply.error());
                   makeCancelTheDefault();
                   if (std::exchange(m_hasOffered, true)) {
                       actionButton().setText(tr("Remove anyway"));
                       ignoreClicksForAMoment(actionButton());
                   }
               });
}

void RemoveDialog::showLosses()
{
    const auto left = m_left.value_or(api::SandboxLeftovers::Reply{.recoverable = true});
    const auto changes = static_cast<qint64>(left.changes);
    const auto& tags = left.snapshots;
    std::vector<std::string> inGit;
    std::ranges::transform(left.gitWork, std::back_inserter(inGit), &api::GitWork::title);
    QStringList losses;
    if (!m_left)
        losses << tr("Its changes cannot be listed.");
    if (changes > 0)
        losses << counted(changes, tr("1 change was not exported:"), tr("%1 changes were not exported:")) +
                      "\n%1";
    if (!inGit.empty())
        losses << tr("It has work in git that your project lacks:") + "\n%3";
    else if (left.commits)
        losses << tr("A branch that it was exported to has been deleted, and your project lacks that work.");
    if (left.unreadable)
        losses << tr("It has files that the review cannot show.");
    if (!tags.empty())
        losses << counted(std::ssize(tags), tr("1 snapshot has work that was not exported:"),
                          tr("%1 snapshots have work that was not exported:")) +
                      "\n%2";
    m_loss->compose(losses.isEmpty() ? tr("It has no changes left to export.") : losses.join("\n\n"),
                    {{listedLosses(left.paths, changes), theme::Font::Mono},
                     {listedLosses(tags, std::ssize(tags)), theme::Font::Mono},
                     {listedLosses(inGit, std::ssize(inGit)), theme::Font::Mono}});
    m_terms->setText(
        left.recoverable
            ? tr("“Recently removed” can bring it back for seven days, with its snapshots. Then it is "
                 "deleted. Its record is kept, and your project stays as it is.")
            : tr("It is deleted at once. Its record is kept, and your project stays as it is."));
}

void RemoveDialog::remove()
{
    // Only the search for work can be cancelled, and there is none with force.
    const bool force = hasWork();
    QObject* waiting = this;
    if (force)
        showFinishing(tr("Removing…"));
    else
        waiting = showCancellable(m_api, tr("Removing…"));
    m_api.call(api::SandboxRemove{.sandbox = m_name, .force = force}, waiting,
               [this](const Result<api::SandboxRemove::Reply>& reply) {
                   if (reply)
                       return accept();
                   if (reply.error().code() != Error::Code::Conflict)
                       return showError(reply.error());
                   // Work has appeared since the dialog looked.
                   showIdle();
                   look();
               });
}

} // namespace paddock::ui
