#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/dialog.h"

#include <memory>

class QLineEdit;

namespace paddock::ui {

class Launcher;

/// Copies one file into a sandbox or out of it, piece by piece. Closing it ends the copy.
class TransferDialog : public Dialog {
    Q_OBJECT
public:
    enum class Direction { In, Out };
    TransferDialog(Launcher& launcher, const api::Sandbox& sandbox, Direction direction, QWidget* parent);

private:
    struct File;

    void begin();
    void uploadNext();
    void downloadNext();
    /// `then` takes the reply of a call that succeeded.
    template <typename M, typename Then>
    void callOnFile(M params, Then then);
    void abandon(const Error& error);

    Launcher& m_launcher;
    std::string m_sandbox;
    std::string m_project;
    Direction m_direction;
    QLineEdit* m_inside;
    QLineEdit* m_outside = nullptr;
    std::shared_ptr<File> m_file; ///< Used by one background thread at a time.
    qint64 m_copied = 0;
};

} // namespace paddock::ui
