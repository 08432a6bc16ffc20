#pragma once

#include "ui/review/operation.h"

namespace paddock::ui {

/// The ways in which what is ticked leaves the sandbox, and the way back.
class Exporter : public QObject {
    Q_OBJECT
public:
    /// It is a child of the operation.
    explicit Exporter(Operation& operation);

    void toProject();
    void toBranch();
    void toPatch();
    void toFolder();
    void push(const QString& branch);
    void undo();

signals:
    void openRequested(const QString& path);

private:
    void withSeenSelection(const std::function<void(const QJsonArray&)>& use);
    void write(const QJsonArray& files, const QString& folder);
    void reportBranch(const QString& branch, const QJsonObject& result);
    void fetchPatch(const QJsonArray& files, const QString& target, const QByteArray& sofar);

    Operation& m_operation;
    ReviewState& m_review;
    Outcome& m_outcome;
};

} // namespace paddock::ui
