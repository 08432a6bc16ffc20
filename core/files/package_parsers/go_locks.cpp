#include "core/base/text/words.h"
#include "core/files/package_parsers/lock.h"

#include <algorithm>

namespace paddock::locks {
namespace {

/// Without a comment or quotes.
std::vector<std::string> goWordsOf(std::string_view line)
{
    std::string spaced;
    for (const char letter : line.substr(0, line.find("//"))) {
        if (letter == '(' || letter == ')')
            spaced += {' ', letter, ' '};
        else if (letter != '"' && letter != '`')
            spaced += letter == '\t' || letter == '\r' ? ' ' : letter;
    }
    return text::split(spaced, ' ');
}

Error notAsGoWrites(int line)
{
    return {Error::Code::Invalid, "line " + std::to_string(line) + " is not as Go writes it"};
}

/// A directive is a scalar with its verb as its key and the whole line as its text, also within a block.
Result<Node> readDirectives(std::string_view content)
{
    Node top;
    Node* block = nullptr;
    int number = 0;
    for (const auto line : linesOf(content)) {
        ++number;
        const auto words = goWordsOf(line);
        if (words.empty())
            continue;
        if (block != nullptr && words == std::vector<std::string>{")"}) {
            block->closingLine = number;
            block = nullptr;
        } else if (block != nullptr) {
            block->children.push_back({block->key, block->key + ' ' + std::string(line), true, number});
        } else if (words.size() == 2 && words[1] == "(") {
            block = &top.children.emplace_back(Node{.key = words[0], .line = number});
        } else {
            top.children.push_back({words[0], std::string(line), true, number});
        }
    }
    if (block != nullptr)
        return fail(notAsGoWrites(block->line));
    return top;
}

void collectDirectives(const Node& node, std::string_view verb, std::vector<const Node*>& found)
{
    if (node.isScalar && node.key == verb && goWordsOf(node.text).back() != ")")
        found.push_back(&node);
    for (const Node& child : node.children)
        collectDirectives(child, verb, found);
}

} // namespace

Result<Lock> readGoMod(std::string_view text)
{
    Lock lock;
    *lock.top = TRY(readDirectives(text));
    if (!(*lock.top)["module"].exists())
        return fail(Error::Code::Invalid, "it names no module");
    std::vector<const Node*> directives;
    collectDirectives(*lock.top, "replace", directives);
    // By a module, or a module and a version.
    std::map<std::string, std::pair<const Node*, std::string>> replacements;
    for (const Node* node : directives) {
        const auto words = goWordsOf(node->text);
        const auto arrow = std::ranges::find(words, "=>");
        if (arrow == words.end() || arrow == words.begin())
            return fail(notAsGoWrites(node->line));
        replacements[text::join({words.begin() + 1, arrow}, " ")] = {
            node, text::join({arrow + 1, words.end()}, " ")};
    }
    directives.clear();
    collectDirectives(*lock.top, "require", directives);
    for (const Node* node : directives) {
        const auto words = goWordsOf(node->text);
        if (words.size() != 3)
            return fail(notAsGoWrites(node->line));
        Entry entry{.node = node,
                    .name = words[1],
                    .version = words[2],
                    .sources = {""},
                    .direct = !node->text.contains("// indirect")};
        for (const auto& replaced : {entry.name, entry.name + ' ' + entry.version}) {
            if (const auto found = replacements.find(replaced); found != replacements.end()) {
                entry.proofs = {found->second.first};
                entry.sources = {found->second.second};
            }
        }
        lock.entries.push_back(std::move(entry));
    }
    return lock;
}

Result<Lock> readGoSum(std::string_view text)
{
    Lock lock;
    const auto lines = linesOf(text);
    // The entries point at the nodes.
    lock.top->children.reserve(lines.size());
    int number = 0;
    for (const auto line : lines) {
        ++number;
        std::string spaced(text::trim(line));
        std::ranges::replace(spaced, '\t', ' ');
        const auto words = text::split(spaced, ' ');
        if (words.empty())
            continue;
        if (words.size() != 3 || !words[1].starts_with('v'))
            return fail(notAsGoWrites(number));
        const Node* node = &lock.top->children.emplace_back(Node{{}, spaced, true, number});
        const auto version = words[1].substr(0, words[1].find('/'));
        // Of many modules Go reads only the go.mod, and builds nothing.
        lock.entries.push_back({.node = node,
                                .name = words[0],
                                .version = version,
                                .role = version == words[1] ? Entry::Role::Package : Entry::Role::Part,
                                .hashes = {{words[1], words[2]}},
                                .proofs = {node}});
    }
    return lock;
}

} // namespace paddock::locks
