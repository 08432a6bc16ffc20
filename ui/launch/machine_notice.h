#pragma once

#include "core/api/types/daemon.h"
#include "ui/kit/notice.h"

namespace paddock::ui {

/// On a computer that cannot sandbox: the cause and the fix. It is hidden on any other.
class MachineNotice : public Notice {
    Q_OBJECT
public:
    explicit MachineNotice(QWidget* parent = nullptr);

    void setMachine(const api::MachineStatus& machine);

signals:
    void checkWanted();

private:
    QPushButton* m_copy;
    QString m_command;
};

} // namespace paddock::ui
