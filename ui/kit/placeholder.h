#pragma once

#include <QWidget>

class QPushButton;

namespace paddock::ui {

class Label;
class Spinner;

/// What a view shows in place of its content: that it is empty, is loading or has failed.
class Placeholder : public QWidget {
    Q_OBJECT
public:
    explicit Placeholder(QWidget* parent = nullptr);

    void showEmpty(const QString& title, const QString& detail = {});
    void showLoading(const QString& title, const QString& detail = {});
    /// With `canRetry` there is a "Try again" button, which emits retry().
    void showError(const QString& title, const QString& detail, bool canRetry = false);

signals:
    void retry();

private:
    void present(const QString& title, const QString& detail);

    Spinner* m_spinner;
    Label* m_title;
    Label* m_detail;
    QPushButton* m_retry;
};

} // namespace paddock::ui
