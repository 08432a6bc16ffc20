#pragma once

#include "core/base/text/json.h"
#include "core/policy/edit/spans.h"

namespace paddock::editing {

/// The text of a valid TOML file, and edits that touch nothing but the value that they are about. What they
/// write follows the file's line ends, indentation and commas.
class Document {
public:
    explicit Document(std::string text);

    const std::string& text() const { return m_text; }
    std::size_t edits() const { return m_edits; }
    /// Whether anything is written at or beneath `path`.
    bool has(const Path& path) const;

    /// Replaces what is there, or adds it. A position in a list is one that exists, or the next.
    void set(const Path& path, const Json& value);
    /// The comment at the end of a removed line goes with it. Comments on lines of their own stay.
    void remove(const Path& path);
    /// Two elements of a list change places, with their comments. `first` comes before `second`.
    void swap(const Path& first, const Path& second);

private:
    struct Range {
        std::size_t begin;
        std::size_t end;
    };

    void add(const Path& path, const Json& value);
    void addSection(const Path& path, const Json& table);
    void addMember(std::size_t parent, const std::string& written);
    void addLine(std::size_t after, const std::string& line);
    void cut(const Span& span);
    std::vector<Range> partsOf(const Path& element) const;
    /// The span that `path` would be written in.
    std::size_t holderOf(const Path& path) const;
    /// Null if there is none.
    const Span* lastIn(std::size_t parent, const Path& prefix, std::size_t before = std::string::npos) const;

    std::size_t lineBegin(std::size_t at) const;
    /// Before the line end.
    std::size_t lineEnd(std::size_t at) const;
    bool beginsLine(const Span& span) const;
    std::string indentOf(const Span& span) const;
    /// The position after the span, and after its comma if that is on the same line.
    std::size_t afterComma(const Span& span) const;
    bool hasOwnLines(const Span& span) const;
    void survey();

    std::string m_text;
    std::string m_newline;
    std::vector<Span> m_spans;
    std::size_t m_edits = 0;
};

} // namespace paddock::editing
