#include "ui/window/upgrade_notice.h"

#include "core/api/client/succession.h"
#include "core/api/types/daemon.h"
#include "core/api/types/release.h"
#include "core/base/sys/sockets.h"
#include "ui/client/api.h"
#include "ui/kit/background.h"
#include "ui/kit/wording.h"

#include <QPushButton>

namespace paddock::ui {

UpgradeNotice::UpgradeNotice(Api& api, QWidget* parent) : Notice(parent), m_api(api)
{
    makeBanner();
    connect(addButton(tr("Restart the daemon")), &QPushButton::clicked, this, &UpgradeNotice::restart);
    addDismissButton();
    connect(&api, &Api::connected, this, &UpgradeNotice::check);
    connect(&api, &Api::disconnected, this, &QWidget::hide);
}

void UpgradeNotice::check()
{
    m_api.call(api::DaemonStatus{}, this, [this](const Result<api::DaemonStatus::Reply>& status) {
        if (!status)
            return;
        const QString advice = tr("Restart it to finish the upgrade. That ends no agent.");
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
    const auto restarted = [places = m_api.places()]() -> Result<> {
        client::Connection daemon(TRY(sys::connectUnix(places.apiSocket())));
        TRY(client::restartDaemon(places, daemon, true));
        return {};
    };
    inBackground(this, restarted, [this](const Result<>& outcome) {
        if (outcome)
            m_api.start();
        else
            inform(tr("The daemon was not restarted. %1").arg(sentence(outcome.error())));
    });
}

} // namespace paddock::ui
