#include "ui/pages/away_news.h"

#include "ui/client/status.h"
#include "ui/kit/wording.h"

#include <QStringList>

namespace paddock::ui {

AwayNews AwayNews::of(const std::vector<api::Sandbox>& sandboxes)
{
    using api::Activity;
    AwayNews news;
    qint64 finished = 0;
    qint64 failed = 0;
    qint64 asking = 0;
    qint64 interrupted = 0;
    qint64 working = 0;
    qint64 known = 0; // Of those to resume.
    for (const auto& sandbox : sandboxes) {
        if (!sandbox.pool.empty())
            continue;
        const auto status = Status::of(sandbox);
        const bool cutOff = sandbox.activity == Activity::Interrupted;
        asking += status.asks() ? 1 : 0;
        working +=
            sandbox.activity == Activity::Working && sandbox.state == api::SandboxState::Running ? 1 : 0;
        interrupted += cutOff && sandbox.unread ? 1 : 0;
        if (sandbox.unread && sandbox.activity == Activity::Done)
            ++(status.ink == theme::Color::Bad ? failed : finished);
        if (cutOff && !sandbox.isLive() && (sandbox.unread || sandbox.endReason != api::EndReason::Stopped)) {
            news.toResume.push_back(sandbox);
            known += sandbox.unread ? 0 : 1;
        }
    }

    QStringList parts;
    const auto add = [&parts](qint64 count, const QString& one, const QString& many) {
        if (count > 0)
            parts << counted(count, one, many);
    };
    add(finished, tr("1 finished"), tr("%1 finished"));
    add(failed, tr("1 failed"), tr("%1 failed"));
    add(asking, tr("1 asks you"), tr("%1 ask you"));
    add(interrupted, tr("1 was interrupted"), tr("%1 were interrupted"));
    const bool nothingNew = parts.isEmpty();
    parts = {nothingNew ? tr("Nothing new since you last looked.")
                        : tr("While you were away: %1.").arg(parts.join(", "))};
    if (nothingNew)
        add(working, tr("1 is working."), tr("%1 are working."));
    add(known, tr("1 is still interrupted."), tr("%1 are still interrupted."));
    news.sentence = parts.join(' ');
    return news;
}

} // namespace paddock::ui
