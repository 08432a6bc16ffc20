#pragma once

#include "ui/policy/form.h"

#include <QVariant>
#include <QWidget>

class QVBoxLayout;

namespace paddock::ui {

class Paragraph;

/// The title, control and help of one field. It reports a value only when the user changes it, so what it
/// cannot show stays as it is. An invalid value is one that is left out.
class FieldEditor : public QWidget {
    Q_OBJECT
public:
    /// `choices` are the daemon's, for a field with no options of its own. A part of a record has the
    /// record's name in `owner`.
    FieldEditor(FormField field, const QVariant& value, const QStringList& choices,
                const QString& owner = {});

    /// Empty to show none.
    void setProblem(const QString& words);

signals:
    void edited(const QVariant& value);

private:
    QWidget* makeLine(const QVariant& value);
    QWidget* makeLines(const QVariant& value);
    QWidget* makeChoice(const QVariant& value, const QStringList& choices);
    QWidget* makeTicks(const QVariant& value, QStringList choices);
    QWidget* makeControl(const QVariant& value, const QStringList& choices);

    FormField m_field;
    QString m_name;
    Paragraph* m_problem;
};

} // namespace paddock::ui
