#include "ui/window/upgrade_notice.h"

#include "core/api/types/daemon.h"
#include "core/api/types/release.h"
#include "ui/client/api.h"
#include "ui/kit/wording.h"

#include <QPushButton>
#include <utility>

namespace paddock::ui {

UpgradeNotice::UpgradeNotice(Api& api, QWidget* parent) : Notice(parent), m_api(api)
{
    makeBanner();
    connect(addButton(tr("Restart the daemon")), &QPushButton::clicked, this, &UpgradeNotice::restart);
    addDismissButton();
    connect(&api, &Api::connected, this, &UpgradeNotice::check);
    connect(&api, &Api::disconnected, this, [this] {
        hide();
        if (std::exchange(m_restarting, false))
            m_api.start();
    });
}

void UpgradeNotice::check()
{
    m_api.call(api::DaemonStatus{}, this, [this](const Result<api::DaemonStatus::Reply>& status) {
        if (!status)
            return;
        const QString advice =
            tr("Its sandboxes go on. When they are done, restart it to finish the upgrade.");
        if (api::isEarlierRelease(status->version))
            inform(tr("Paddock's daemon is still %1, and this window is %2. %3")
                       .arg(shown(status->version), QString::fromStdString(std::string(api::release())),
                            advice));
        else if (status->replaced)
            inform(tr("Paddock's daemon is still that of an earlier installation. %1").arg(advice));
    });
}

void UpgradeNotice::restart()
{
    m_api.call(api::DaemonStatus{}, this, [this](const Result<api::DaemonStatus::Reply>& status) {
        if (!status)
            return;
        if (status->running > 0)
            return inform(tr("The daemon was not restarted, since that would stop the sandboxes that run. "
                             "Stop them or let them finish, and try again."));
        m_restarting = true;
        m_api.call(api::DaemonStop{});
    });
}

} // namespace paddock::ui
