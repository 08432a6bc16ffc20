#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/spans.h"

#include <QCoreApplication>

namespace paddock::ui {

/// How a pull request is put to the user, wherever it is shown.
struct PullStatus {
    /// "#412".
    static QString numberOf(const api::PullRequestStatus& pull);
    /// "draft", "checks fail", "approved", "2 comments". What matters most comes first.
    static QList<Span> factsOf(const api::PullRequestStatus& pull, theme::Font font);
    /// The first of those.
    static Span headlineOf(const api::PullRequestStatus& pull, theme::Font font);
    /// "Pull request #412 · checks fail · 2 comments".
    static QString summaryOf(const api::PullRequestStatus& pull);
    static bool isOpen(const api::PullRequestStatus& pull);

    Q_DECLARE_TR_FUNCTIONS(PullStatus)
};

} // namespace paddock::ui
