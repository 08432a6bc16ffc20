#pragma once

#include "core/base/sys/result.h"

#include <QDialog>
#include <functional>

class QVBoxLayout;

namespace paddock::ui {

class CallCanceller;
class Label;
class Notice;
class Spinner;

/// The frame of every dialog: a title, a body, a place for an error, Cancel and one action.
/// The action does not close it, so that a failure loses no input. It deletes itself when closed.
class Dialog : public QDialog {
    Q_OBJECT
public:
    Dialog(const QString& title, const QString& action, QWidget* parent);

    QVBoxLayout& body() { return *m_body; }
    QPushButton& actionButton() { return *m_action; }
    QPushButton& cancelButton() { return *m_cancel; }
    /// Makes Enter cancel, for an action that must not be taken in passing.
    void makeCancelTheDefault();

    /// Locks the body and the action, and says what is going on.
    void showBusy(const QString& progress);
    /// Likewise for work that the daemon finishes once it has begun. Hide is the only button, and a hidden
    /// dialog comes back with showError().
    void showFinishing(const QString& progress);
    /// The same with Cancel too, for a call that is about to be made with the result as its context. Cancel
    /// asks the daemon to call it off and closes the dialog, or says that it is too late.
    QObject* showCancellable(CallCanceller& api, const QString& progress);
    /// Unlocks them again, and brings a hidden dialog back.
    void showIdle();
    /// The same, with the error. A hidden dialog whose work was cancelled ends instead.
    void showError(const Error& error);
    bool isBusy() const;
    void reject() override;

signals:
    void submitted();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void showHideable(const QString& progress, bool cancellable);

    QWidget* m_fields;
    QVBoxLayout* m_body;
    Notice* m_error;
    Spinner* m_spinner;
    Label* m_progress;
    QPushButton* m_hide;
    QPushButton* m_cancel;
    QPushButton* m_action;
    QObject* m_call = nullptr;
    std::function<void()> m_cancelCall; ///< While there is a call that Cancel has not been tried on.
    bool m_cancelling = false;
};

} // namespace paddock::ui
