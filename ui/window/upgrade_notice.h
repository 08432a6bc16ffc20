#pragma once

#include "ui/kit/notice.h"

namespace paddock::ui {

class Api;

/// Says that the daemon is older than the window, and offers to restart it, but never under a running
/// sandbox.
class UpgradeNotice : public Notice {
    Q_OBJECT
public:
    explicit UpgradeNotice(Api& api, QWidget* parent = nullptr);

private:
    void check();
    void restart();

    Api& m_api;
    bool m_restarting = false;
};

} // namespace paddock::ui
