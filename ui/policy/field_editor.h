#pragma once

#include "ui/policy/form.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QWidget>

class QVBoxLayout;

namespace paddock::ui {

class Paragraph;

/// The title, control and help of one field. It reports a value only when the user changes it, so what it
/// cannot show stays as it is. An undefined value is one that is left out.
class FieldEditor : public QWidget {
    Q_OBJECT
public:
    /// `choices` are the daemon's, for a field with no options of its own. A part of a record has the
    /// record's name in `owner`.
    FieldEditor(FormField field, const QJsonValue& value, const QJsonArray& choices,
                const QString& owner = {});

    /// Empty to show none.
    void setProblem(const QString& words);

signals:
    void edited(const QJsonValue& value);

private:
    QWidget* makeLine(const QJsonValue& value);
    QWidget* makeLines(const QJsonValue& value);
    QWidget* makeChoice(const QJsonValue& value, const QJsonArray& choices);
    QWidget* makeTicks(const QJsonValue& value, QJsonArray choices);
    QWidget* makeControl(const QJsonValue& value, const QJsonArray& choices);

    FormField m_field;
    QString m_name;
    Paragraph* m_problem;
};

} // namespace paddock::ui
