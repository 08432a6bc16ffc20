#pragma once

#include "ui/kit/notice.h"

class QJsonObject;

namespace paddock::ui {

/// On a computer that cannot sandbox: the cause and the fix. It is hidden on any other.
class MachineNotice : public Notice {
    Q_OBJECT
public:
    explicit MachineNotice(QWidget* parent = nullptr);

    /// A reply of host.status.
    void setHost(const QJsonObject& host);

signals:
    void checkWanted();

private:
    QPushButton* m_copy;
    QString m_command;
};

} // namespace paddock::ui
