#pragma once

#include "ui/policy/form.h"

#include <QMap>
#include <QWidget>

class QListWidget;
class QPlainTextEdit;

namespace paddock::ui {

class FieldEditor;
class PolicyDraft;
class ScrollColumn;

/// The sections of a draft as a list, and the chosen one's fields. The last section is the file's text.
class FormPane : public QWidget {
    Q_OBJECT
public:
    explicit FormPane(PolicyDraft& draft, QWidget* parent = nullptr);
    ~FormPane() override;

    /// Edits a blueprint's table, or with "" the top of the file.
    void setBlueprint(const QString& name);
    /// Goes to the field of the draft's fault, or else to its line in the text.
    void goToProblem();
    /// The title of the field with the fault, or empty.
    QString problemTitle() const;

private:
    QStringList pathOf(const FormField& field) const;
    /// The section and field, or -1 and null.
    std::pair<int, const FormField*> findProblem() const;
    bool showsText() const;
    void showSection();
    void follow();
    void takeText();

    PolicyDraft& m_draft;
    QString m_blueprint;
    std::vector<FormSection> m_sections;
    QListWidget* m_list;
    ScrollColumn* m_fields;
    QPlainTextEdit* m_text;
    QMap<QStringList, FieldEditor*> m_editors;
    QString m_typed; ///< The bytes that m_text stands for.
    QMetaObject::Connection m_following;
    bool m_typing = false;
};

} // namespace paddock::ui
