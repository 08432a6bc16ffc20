#include "core/files/review/flags.h"

#include "core/base/resources/resources.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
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
    std::vector<std::pair<std::string, std::size_t>> tokens;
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
        rule.tokens.emplace_back(table["tokens"][at][0].value_or(""), table["tokens"][at][1].value_or(0));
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

bool isTokenLetter(char letter)
{
    return (letter >= '0' && letter <= '9') || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') ||
           letter == '-' || letter == '_';
}

bool holdsToken(std::string_view line, std::string_view start, std::size_t length)
{
    for (auto at = line.find(start); at != std::string_view::npos; at = line.find(start, at + 1)) {
        const auto rest = line.substr(at + start.size(), length);
        const bool startsWord = length == 0 || at == 0 || !isTokenLetter(line[at - 1]);
        if (startsWord && rest.size() == length && std::ranges::all_of(rest, isTokenLetter))
            return true;
    }
    return false;
}

bool holdsHiddenCharacter(std::string_view bytes)
{
    for (char32_t previous = 0; !bytes.empty();) {
        if (bytes[0] >= ' ' && bytes[0] < 0x7f) {
            previous = static_cast<unsigned char>(bytes[0]);
            bytes.remove_prefix(1);
            continue;
        }
        const auto [value, length] = text::decodeUtf8(bytes);
        // Emoji and several scripts are spelled with joiners and variation selectors.
        const bool spelling = previous >= 0x80 && (value == 0x200c || value == 0x200d || value == 0xfe0f);
        if (length > 0 && value != '\t' && value != '\f' && !spelling && text::isHiddenCharacter(value))
            return true;
        previous = value;
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return false;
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
    if (holdsHiddenCharacter(path))
        add(flags, "hidden-characters");
}

void addForLine(Flags& flags, std::string_view line, bool startsFile)
{
    line.remove_suffix(line.ends_with("\r\n") ? 2 : line.ends_with('\n'));
    if (startsFile && line.starts_with("\xef\xbb\xbf"))
        line.remove_prefix(3);
    if (holdsHiddenCharacter(line))
        add(flags, "hidden-characters");
    for (const auto& rule : rules())
        for (const auto& [start, length] : rule.tokens)
            if (holdsToken(line, start, length))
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
