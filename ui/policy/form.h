#pragma once

#include <QCoreApplication>
#include <QList>

namespace paddock::ui {

/// How the policy editor asks for one key.
struct FormField {
    enum class Kind {
        Text,
        Folder, ///< Text, with a chooser.
        File,
        Prose, ///< Text of several lines.
        Number,
        Choice,  ///< One of `options`, or else of the daemon's choices for the key.
        Switch,  ///< Yes, no, or left to the layers below.
        Tick,    ///< Yes, or left out.
        Ticks,   ///< Any of the choices.
        Lines,   ///< A list, one a line.
        Words,   ///< A list on one line.
        Numbers, ///< Likewise.
        Records, ///< A list of tables, each with `parts`.
        Pairs,   ///< A table with names of the user's choosing; `parts` are "name" and "value".
    };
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

/// Every key of a settings file. A test compares it with the parser's.
class PolicyForm {
    Q_DECLARE_TR_FUNCTIONS(paddock::ui::PolicyForm)
public:
    /// With keys relative to the file, or to a blueprint's table.
    static std::vector<FormSection> sections(bool ofBlueprint);
    /// A setting's key and value in the form's words. What it has no words for stays as it is.
    static std::pair<QString, QString> inWords(const QString& key, const QString& value);

private:
    static QString like(const char* example);
    static FormSection files();
    static FormSection network();
    static FormSection requests();
    static FormSection commands();
    static FormSection variables();
    static FormSection secrets();
    static FormSection limits();
    static FormSection system();
    static FormSection blueprint();
    static FormSection setupNetwork();
};

} // namespace paddock::ui
