#pragma once

#include "ui/kit/dialog.h"

#include <QJsonObject>
#include <memory>

class QLineEdit;

namespace paddock::ui {

class Launcher;

/// Copies one file into a sandbox or out of it, piece by piece. Closing it ends the copy.
class TransferDialog : public Dialog {
    Q_OBJECT
public:
    enum class Direction { In, Out };
    TransferDialog(Launcher& launcher, QJsonObject sandbox, Direction direction, QWidget* parent);

private:
    struct File;

    void begin();
    void uploadNext();
    void downloadNext();
    void callOnFile(const QString& method, QJsonObject params,
                    const std::function<void(const QJsonValue&)>& then);
    void abandon(const Error& error);

    Launcher& m_launcher;
    QJsonObject m_sandbox;
    Direction m_direction;
    QLineEdit* m_inside;
    QLineEdit* m_outside = nullptr;
    std::shared_ptr<File> m_file; ///< Used by one background thread at a time.
    qint64 m_copied = 0;
};

} // namespace paddock::ui
