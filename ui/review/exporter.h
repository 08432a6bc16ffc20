#pragma once

#include "core/api/types/export.h"
#include "ui/review/operation.h"

namespace paddock::ui {

/// The ways in which what is ticked leaves the sandbox, and the way back.
class Exporter : public QObject {
    Q_OBJECT
public:
    /// It is a child of the operation.
    explicit Exporter(Operation& operation);

    void toProject();
    /// With a push, if the branch has an open pull request.
    void toBranch();
    /// The same, but repositories with different destinations each go to their own.
    void toDestinations();
    /// With nothing ticked, it pushes what the branch has.
    void toPullRequest();
    /// Makes the checkout the destination, so that the list has all that it lacks.
    void aimAtCheckout();
    void toPatch();
    void toFolder();
    void push(const std::string& branch);
    void undo();

signals:
    void openRequested(const QString& path);

private:
    using Files = std::vector<api::FileChoice>;

    void withSeenSelection(const std::function<void(const Files&)>& use);
    void write(const Files& files, const QString& folder);
    void openBranchDialog(const Files& files, bool publishes, const QStringList& destinations = {});
    void reportBranch(const api::ReviewExport::Reply& result);
    void fetchPatch(const Files& files, const QString& target, const QByteArray& sofar);

    Operation& m_operation;
    ReviewState& m_review;
    Outcome& m_outcome;
};

} // namespace paddock::ui
