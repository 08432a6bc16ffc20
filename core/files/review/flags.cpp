#include "core/files/review/flags.h"

#include "core/base/resources/resources.h"
#include "core/base/text/hidden.h"
#include "core/base/text/words.h"
#include "core/files/git/jobs.h"
#include "core/files/git/patterns.h"

#include <algorithm>
#include <stdexcept>
#include <toml++/toml.h>

namespace paddock::flags {
namespace {

struct Rule {
    Flag flag;
    git::Patterns paths;
    git::Patterns leadingFolders;
    std::vector<jobs::Token> tokens;
    std::size_t threshold = 0;
};

Rule readRule(const toml::table& table)
{
    Rule rule{{table["id"].value_or(""), table["message"].value_or(""), table["holds_back"].value_or(false)}};
    rule.threshold = table["threshold"].value_or(0);
    for (std::size_t at = 0; table["paths"][at]; ++at) {
        const std::string pattern = table["paths"][at].value_or("");
        rule.paths.add(pattern);
        if (pattern.contains('/'))
            rule.leadingFolders.add('/' + pattern.substr(0, pattern.rfind('/')));
    }
    for (std::size_t at = 0; table["tokens"][at]; ++at)
        rule.tokens.push_back({table["tokens"][at][0].value_or(""), table["tokens"][at][1].value_or(0U)});
    return rule;
}

const std::vector<Rule>& rules()
{
    static const auto all = [] {
        std::vector<Rule> list;
        const auto file = toml::parse(resources::get("flags.toml"));
        for (const auto& table : *file["flag"].as_array())
            list.push_back(readRule(*table.as_table()));
        return list;
    }();
    return all;
}

const Rule& ruleOf(std::string_view id)
{
    const auto found = std::ranges::find_if(rules(), [&](const Rule& rule) { return rule.flag.id == id; });
    if (found == rules().end())
        throw std::logic_error("flags.toml lacks " + std::string(id));
    return *found;
}

} // namespace

void add(Flags& flags, std::string_view id)
{
    if (std::ranges::find(flags, id, &Flag::id) == flags.end())
        flags.push_back(ruleOf(id).flag);
}

void addForPath(Flags& flags, std::string_view path, bool isLink)
{
    const auto lower = text::lowerAscii(path);
    for (const auto& rule : rules()) {
        // Only what runs by itself is about whole folders: a source folder may well be called "configure".
        const bool matches = rule.flag.holdsBack ? rule.paths.covers(lower, true)
                                                 : rule.paths.match(lower, false).value_or(false);
        if (matches || (isLink && rule.leadingFolders.match(lower, true).value_or(false)))
            add(flags, rule.flag.id);
    }
    if (text::holdsHiddenCharacter(path))
        add(flags, "hidden-characters");
}

const std::vector<jobs::Token>& tokens()
{
    static const auto all = [] {
        std::vector<jobs::Token> list;
        for (const auto& rule : rules())
            list.insert(list.end(), rule.tokens.begin(), rule.tokens.end());
        return list;
    }();
    return all;
}

void addForLines(Flags& flags, const jobs::Findings& found)
{
    if (found.hiddenCharacters)
        add(flags, "hidden-characters");
    std::uint32_t index = 0;
    for (const auto& rule : rules())
        for (const auto end = index + rule.tokens.size(); index < end; ++index)
            if (found.tokens.contains(index))
                add(flags, rule.flag.id);
}

const Flag* holdingBack(const Flags& flags)
{
    const auto found = std::ranges::find_if(flags, &Flag::holdsBack);
    return found == flags.end() ? nullptr : &*found;
}

std::size_t massDeletion()
{
    return ruleOf("mass-deletion").threshold;
}

} // namespace paddock::flags
