#pragma once

#include "core/api/types/policy_keys.h"

#include <QCoreApplication>
#include <QList>

namespace paddock::ui {

/// How the policy editor asks for one key.
struct FormField {
    using Kind = api::PolicyKey::Kind;
    struct Option {
        QString value;
        QString title;
    };

    QString key; ///< Such as "network.allow". For a part, its name in the table.
    Kind kind = Kind::Text;
    QString title;
    QString example; ///< For Records and Pairs, what one of them is called.
    QString help;
    QList<Option> options;
    std::vector<FormField> parts;
    QString onlyForAction; ///< A part that an HTTP rule has only with this action.
    bool ordered = false;  ///< The order of the records matters.
};

struct FormSection {
    QString title;
    QString intro;
    std::vector<FormField> fields;
};

/// Every key of a settings file, in the user's language.
class PolicyForm {
    Q_DECLARE_TR_FUNCTIONS(paddock::ui::PolicyForm)
public:
    /// With keys relative to the file, or to a blueprint's table.
    static std::vector<FormSection> sections(bool ofBlueprint);
    /// A setting's key and value in the form's words. What it has no words for stays as it is.
    static std::pair<QString, QString> inWords(const QString& key, const QString& value);

private:
    static FormField fieldOf(const api::PolicyKey& key);
    static FormSection sectionOf(const api::PolicySection& section);
    static FormSection setupNetwork(const std::vector<FormSection>& others);
};

} // namespace paddock::ui
