#pragma once

#include "ui/kit/notice.h"

namespace paddock::ui {

class Api;

/// Says that the daemon is older than the window, and offers to restart it, but never so that anything
/// is cut short.
class UpgradeNotice : public Notice {
    Q_OBJECT
public:
    explicit UpgradeNotice(Api& api, QWidget* parent = nullptr);

private:
    void check();
    void restart();

    Api& m_api;
};

} // namespace paddock::ui
