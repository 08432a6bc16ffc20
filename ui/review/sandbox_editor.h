#pragma once

#include "ui/review/operation.h"

namespace paddock::ui {

/// The ways in which the user changes the sandbox's files from the review.
class SandboxEditor : public QObject {
    Q_OBJECT
public:
    /// It is a child of the operation.
    explicit SandboxEditor(Operation& operation);

    /// Asks nothing first, since it can be taken back.
    void discard(const std::vector<api::FileChoice>& files);
    void undiscard();
    void updateFromProject();
    void openInEditor();
    void closeEditorCopy();
    bool hasEditorCopy() const { return m_editing; }

private:
    Operation& m_operation;
    Outcome& m_outcome;
    bool m_editing = false;
};

} // namespace paddock::ui
