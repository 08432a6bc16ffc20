#pragma once

#include "core/api/types/sandbox.h"

#include <QHash>
#include <QStackedWidget>

namespace paddock::ui {

class Api;
class Caller;
class ReviewPage;

/// The Changes tab: review what a sandbox changed, and export it.
class ChangesView : public QStackedWidget {
    Q_OBJECT
public:
    explicit ChangesView(Api& api, QWidget* parent = nullptr);

    /// Again whenever it changes. One without a name shows nothing.
    void setSandbox(const api::Sandbox& sandbox);

signals:
    /// The user wants to see the command whose exec event has this `seq`.
    void activityRequested(qint64 seq);

private:
    struct Pages {
        QHash<QString, ReviewPage*> byWork;
        QString shown = "";
    };

    void showPage(const api::Sandbox& sandbox);
    ReviewPage* makePage(const api::Sandbox& sandbox, const QString& work);
    void forget(const QString& name);

    Api& m_api;
    Caller* m_caller;
    /// By the sandbox's name.
    QHash<QString, Pages> m_pages;
};

} // namespace paddock::ui
