#pragma once

#include "ui/common/dialog.h"

#include <QFile>
#include <QJsonObject>

class QLineEdit;

namespace paddock::ui {

class Launcher;

/// Copies one file into a sandbox or out of it, piece by piece. Closing it ends the copy.
class TransferDialog : public Dialog {
    Q_OBJECT
public:
    enum class Direction { In, Out };
    TransferDialog(Launcher& launcher, QJsonObject sandbox, Direction direction, QWidget* parent);
    /// Deletes a download that is not whole.
    ~TransferDialog() override;

private:
    void begin();
    void uploadNext();
    void downloadNext();
    void callOnFile(const QString& method, QJsonObject params,
                    const std::function<void(const QJsonValue&)>& then);
    void abandon(const Error& error);
    void closeFile();

    Launcher& m_launcher;
    QJsonObject m_sandbox;
    Direction m_direction;
    QLineEdit* m_inside;
    QLineEdit* m_outside = nullptr;
    QFile m_file;
};

} // namespace paddock::ui
