#include "ui/policy/form.h"

namespace paddock::ui {

using FieldKind = FormField::Kind;

namespace {

QString translatedKeyText(const char* words)
{
    return *words ? QCoreApplication::translate("PolicyForm", words) : QString();
}

} // namespace

FormField PolicyForm::fieldOf(const api::PolicyKey& key)
{
    FormField field{.key = key.name,
                    .kind = key.kind == FieldKind::Integer ? FieldKind::Number : key.kind,
                    .title = translatedKeyText(key.title),
                    // Without a word in front, a sample would pass for a rule that is in force.
                    .example =
                        *key.sample ? tr("e.g. %1").arg(key.sample) : translatedKeyText(key.placeholder),
                    .help = translatedKeyText(key.help),
                    .onlyForAction = key.onlyForAction,
                    .ordered = key.isOrdered};
    for (const auto& choice : key.choices)
        field.options.append({choice.value, translatedKeyText(choice.title)});
    for (const auto& part : partsOf(key))
        field.parts.push_back(fieldOf(part));
    return field;
}

FormSection PolicyForm::sectionOf(const api::PolicySection& section)
{
    FormSection made{translatedKeyText(section.title), translatedKeyText(section.intro)};
    for (const auto& key : section.keys)
        made.fields.push_back(fieldOf(key));
    return made;
}

FormSection PolicyForm::setupNetwork(const std::vector<FormSection>& others)
{
    FormSection section{tr("Set-up network"),
                        tr("If you set any of these, they take the place of the blueprint's own network "
                           "settings while it is set up.")};
    for (const auto& other : others)
        for (const FormField& field : other.fields)
            if (field.key.startsWith("network."))
                section.fields.emplace_back(field).key.prepend("setup_");
    return section;
}

std::vector<FormSection> PolicyForm::sections(bool ofBlueprint)
{
    std::vector<FormSection> all;
    if (ofBlueprint)
        all.push_back(sectionOf(api::blueprintSection()));
    for (const auto& section : api::policySections())
        all.push_back(sectionOf(section));
    if (ofBlueprint)
        all.push_back(setupNetwork(all));
    return all;
}

std::pair<QString, QString> PolicyForm::inWords(const QString& key, const QString& value)
{
    static const auto all = sections(false);
    for (const auto& section : all) {
        const auto field = std::ranges::find(section.fields, key, &FormField::key);
        if (field == section.fields.end())
            continue;
        if (field->kind == FieldKind::Switch)
            return {field->title, value == "true" ? tr("Yes") : tr("No")};
        const auto option = std::ranges::find(field->options, value, &FormField::Option::value);
        return {field->title, option == field->options.end() ? value : option->title};
    }
    return {key, value};
}

} // namespace paddock::ui
