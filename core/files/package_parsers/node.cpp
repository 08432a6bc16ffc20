#include "core/files/package_parsers/node.h"

#include "core/files/git/text.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <toml++/toml.h>
#include <utility>
#include <yaml.h>

namespace paddock::locks {
namespace {

/// Makes a tree of a parser's events.
class NodeBuilder {
public:
    void key(std::string name, int line) { m_key = Node{.key = std::move(name), .line = line}; }
    bool hasKey() const { return m_key.has_value(); }

    void scalar(std::string text, int line)
    {
        Node& node = add(line);
        node.text = std::move(text);
        node.isScalar = true;
        node.closingLine = line;
    }
    bool open(int line)
    {
        m_open.push_back(&add(line));
        return m_open.size() <= deepestNode;
    }
    void close(int line)
    {
        m_open.back()->closingLine = line;
        m_open.pop_back();
    }

    Node top;

private:
    Node& add(int line)
    {
        return m_open.back()->children.emplace_back(std::exchange(m_key, {}).value_or(Node{.line = line}));
    }

    std::vector<Node*> m_open{&top};
    std::optional<Node> m_key;
};

/// Counts the lines that the parser has taken, which that does not tell.
struct CountingIterator {
    // NOLINTBEGIN(readability-identifier-naming): the standard library's names.
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;
    // NOLINTEND(readability-identifier-naming)

    const char* at;
    int* line;
    bool afterLineEnd = false;

    const char& operator*() const { return *at; }
    bool operator==(const CountingIterator& other) const { return at == other.at; }
    /// The parser takes one character past a number, so a line begins only with its first.
    CountingIterator& operator++()
    {
        *line += std::exchange(afterLineEnd, *at++ == '\n') ? 1 : 0;
        return *this;
    }
};

struct JsonEvents final : nlohmann::json::json_sax_t {
    NodeBuilder tree;
    int line = 1;

    bool take(std::string text)
    {
        tree.scalar(std::move(text), line);
        return true;
    }
    bool null() override { return take("null"); }
    bool boolean(bool value) override { return take(value ? "true" : "false"); }
    bool number_integer(number_integer_t value) override { return take(std::to_string(value)); }
    bool number_unsigned(number_unsigned_t value) override { return take(std::to_string(value)); }
    bool number_float(number_float_t /*value*/, const string_t& text) override { return take(text); }
    bool string(string_t& text) override { return take(std::move(text)); }
    bool binary(binary_t& /*bytes*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return tree.open(line); }
    bool start_array(std::size_t /*size*/) override { return tree.open(line); }
    bool end_array() override { return end_object(); }
    bool end_object() override
    {
        tree.close(line);
        return true;
    }
    bool key(string_t& name) override
    {
        tree.key(std::move(name), line);
        return true;
    }
    bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                     const nlohmann::json::exception& /*error*/) override
    {
        return false;
    }
};

Error notReadAs(const std::string& syntax, std::size_t line)
{
    return {Error::Code::Invalid, "line " + std::to_string(line) + " is not plain " + syntax};
}

class YamlEvents {
public:
    /// False for what no package manager writes: aliases, and keys that are no scalars.
    bool take(const yaml_event_t& event)
    {
        const int line = static_cast<int>(event.start_mark.line) + 1;
        const bool wantsKey = !m_open.empty() && m_open.back().isMap && !tree.hasKey();
        switch (event.type) {
        case YAML_SCALAR_EVENT: {
            std::string text(reinterpret_cast<const char*>(event.data.scalar.value),
                             event.data.scalar.length);
            wantsKey ? tree.key(std::move(text), line) : tree.scalar(std::move(text), line);
            return true;
        }
        case YAML_MAPPING_START_EVENT:
            m_open.push_back({true, event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE});
            return !wantsKey && tree.open(m_open.back().hasBrackets ? line : 0);
        case YAML_SEQUENCE_START_EVENT:
            m_open.push_back({false, event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE});
            return !wantsKey && tree.open(m_open.back().hasBrackets ? line : 0);
        case YAML_MAPPING_END_EVENT:
        case YAML_SEQUENCE_END_EVENT:
            tree.close(m_open.back().hasBrackets ? line : 0);
            m_open.pop_back();
            return true;
        default:
            return event.type != YAML_ALIAS_EVENT;
        }
    }

    NodeBuilder tree;

private:
    struct Open {
        bool isMap;
        bool hasBrackets;
    };
    std::vector<Open> m_open;
};

bool fillFromToml(Node& node, const toml::node& value, std::size_t depth)
{
    const auto* table = value.as_table();
    const auto* array = value.as_array();
    const auto isHeaded = [](const toml::node& each) {
        return each.is_table() && !each.as_table()->is_inline();
    };
    const bool isHeadedList = array != nullptr && !array->empty() && isHeaded(array->front());
    node.line = depth == 0 || isHeadedList ? 0 : static_cast<int>(value.source().begin.line);
    node.closingLine = isHeadedList || isHeaded(value) ? 0 : static_cast<int>(value.source().end.line);
    node.isScalar = table == nullptr && array == nullptr;
    node.text = value.is_boolean()   ? (value.value_or(false) ? "true" : "false")
                : value.is_integer() ? std::to_string(value.value_or(std::int64_t{0}))
                                     : value.value_or(std::string());
    if (depth > deepestNode)
        return false;
    if (table != nullptr)
        for (const auto& [key, child] : *table)
            if (!fillFromToml(node.children.emplace_back(Node{.key = std::string(key.str())}), child,
                              depth + 1))
                return false;
    return array == nullptr || std::all_of(array->begin(), array->end(), [&](const toml::node& child) {
               return fillFromToml(node.children.emplace_back(), child, depth + 1);
           });
}

} // namespace

const Node& Node::operator[](std::string_view name) const
{
    static const Node none;
    for (const Node& child : std::views::reverse(children))
        if (child.key == name)
            return child;
    return none;
}

std::string Node::content() const
{
    std::string all = std::to_string(text.size()) + ':' + text;
    for (const Node& child : children)
        all += std::to_string(child.key.size()) + ':' + child.key + '{' + child.content() + '}';
    return all;
}

Result<Node> readJson(std::string_view text)
{
    JsonEvents events;
    if (!nlohmann::json::sax_parse(CountingIterator{std::to_address(text.begin()), &events.line},
                                   CountingIterator{std::to_address(text.end()), &events.line}, &events))
        return fail(notReadAs("JSON", events.line));
    return std::move(events.tree.top.children.front());
}

Result<Node> readYaml(std::string_view text)
{
    // libyaml would count these as line ends, and git does not.
    const auto lines = linesOf(text);
    const auto odd = std::ranges::find_if(lines, [](std::string_view line) {
        return line.contains('\r') || line.contains("\xc2\x85") || line.contains("\xe2\x80\xa8") ||
               line.contains("\xe2\x80\xa9") || line.contains('\0');
    });
    yaml_parser_t parser;
    if (odd != lines.end() || ::yaml_parser_initialize(&parser) == 0)
        return fail(notReadAs("YAML", odd - lines.begin() + 1));
    const std::unique_ptr<yaml_parser_t, decltype(&::yaml_parser_delete)> owner(&parser,
                                                                                ::yaml_parser_delete);
    ::yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
    ::yaml_parser_set_input_string(
        &parser, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()), text.size());
    for (YamlEvents events;;) {
        yaml_event_t event;
        if (::yaml_parser_parse(&parser, &event) == 0)
            return fail(notReadAs("YAML", parser.problem_mark.line + 1));
        const std::unique_ptr<yaml_event_t, decltype(&::yaml_event_delete)> held(&event, ::yaml_event_delete);
        if (event.type == YAML_STREAM_END_EVENT)
            return std::move(events.tree.top);
        if (!events.take(event))
            return fail(notReadAs("YAML", event.start_mark.line + 1));
    }
}

Result<Node> readToml(std::string_view text)
{
    // toml++ recurses once for each part of a dotted key.
    constexpr std::ptrdiff_t mostDots = 1000;
    const auto lines = linesOf(text);
    const auto odd = std::ranges::find_if(
        lines, [](std::string_view line) { return std::ranges::count(line, '.') > mostDots; });
    if (odd != lines.end())
        return fail(notReadAs("TOML", odd - lines.begin() + 1));
    try {
        Node top;
        if (!fillFromToml(top, toml::parse(text), 0))
            return fail(Error::Code::Invalid, "it is nested too deeply");
        return top;
    } catch (const toml::parse_error& error) {
        return fail(notReadAs("TOML", error.source().begin.line));
    }
}

std::string_view withoutMark(std::string_view text)
{
    constexpr std::string_view mark = "\xef\xbb\xbf";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::vector<std::string_view> linesOf(std::string_view text)
{
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        auto line = diff::takeLine(text);
        line.remove_suffix(line.ends_with("\r\n") ? 2 : line.ends_with('\n') ? 1 : 0);
        lines.push_back(line);
    }
    return lines;
}

} // namespace paddock::locks
