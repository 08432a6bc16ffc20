#include "core/setup/agents/project_files.h"

#include "core/setup/agents/document.h"
#include "core/setup/agents/regular_file.h"

#include <algorithm>
#include <fnmatch.h>
#include <linux/openat2.h>
#include <nlohmann/json.hpp>

namespace paddock::agents {
namespace {

constexpr std::size_t largestProjectFile = 1 << 20;
constexpr int mostProjectFiles = 2000;

bool matchesName(const std::string& pattern, const std::string& name)
{
    return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

/// The path of the first refused setting, or empty.
std::string refusedSetting(const ProjectRule& rule, const Json& document)
{
    const Json flat = document.flatten();
    for (const auto& [pointer, value] : flat.items()) {
        std::string path = pointer.substr(std::min<std::size_t>(1, pointer.size()));
        if (std::ranges::any_of(rule.refuse, [&](const auto& one) { return matchesName(one, path); }) &&
            !(value.is_string() && std::ranges::count(rule.allow, path + '=' + value.get<std::string>()) > 0))
            return path;
    }
    return {};
}

/// A line with a quote may end a string of several lines, and YAML has more line ends than "\n".
bool isOnlyComment(std::string_view line)
{
    line = text::trim(line);
    return line.starts_with('#') && std::ranges::none_of(line, [](unsigned char byte) {
               return byte == '"' || byte == '\'' || byte == '\r' || byte > 127;
           });
}

/// Finds a refused name anywhere in the text, however the format nests, quotes or aliases it.
Result<std::string> refusedWord(const ProjectRule& rule, std::string content, bool namesHaveEscapes)
{
    std::erase(content, '\0');
    bool mayBeQuoted = false;
    for (auto& line : text::split(content, '\n')) {
        if (isOnlyComment(line))
            continue;
        mayBeQuoted = mayBeQuoted || (namesHaveEscapes && line.contains('"'));
        for (auto at = line.find('\\'); at != std::string::npos; at = line.find('\\', at + 2))
            if (mayBeQuoted && (at + 1 == line.size() || std::string_view("xuU\r").contains(line[at + 1])))
                return fail(Error::Code::Unsupported, "an escape in it could spell any setting");
        std::ranges::replace_if(
            line, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_' && byte != '-'; },
            ' ');
        for (const auto& word : text::split(line, ' '))
            for (const auto& pattern : rule.refuse)
                if (matchesName(sys::baseName(pattern), word))
                    return word;
    }
    return std::string();
}

Result<std::string> refusedIn(const ProjectRule& rule, const std::string& path, std::string content)
{
    if (formatOf(path))
        if (const auto document = parseDocument(content, path))
            return refusedSetting(rule, *document);
    // The settings of a Markdown file are its front matter.
    if (path.ends_with(".md"))
        content.resize(content.substr(0, 8).contains("---")
                           ? std::min(content.size(), content.find("\n---", content.find("---")))
                           : 0);
    return refusedWord(rule, std::move(content), !path.ends_with("/.env"));
}

class ProjectFileCheck {
public:
    ProjectFileCheck(const ProjectRule& rule, int root, const std::string& project)
        : m_rule(rule), m_root(root), m_project(project)
    {}

    /// A folder stands for the Markdown files beneath it.
    Result<> check(const std::string& path, bool isNamed = true)
    {
        const auto file = sys::openResolved(m_root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY,
                                            RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS);
        if (!file)
            return {};
        if (++m_opened > mostProjectFiles)
            return refusal(path, "is one of too many files to check");
        if (S_ISDIR(TRY(sys::statAt(file->get())).st_mode)) {
            if (isNamed && !path.ends_with('/'))
                return {};
            for (const auto& entry : TRY(sys::listFolder(file->get())))
                TRY(check(sys::joinPath(path, entry.name), false));
            return {};
        }
        if (!isNamed && !path.ends_with(".md"))
            return {};
        const auto content = readRegular(file->get(), "it", largestProjectFile);
        const auto found = content ? refusedIn(m_rule, path, *content) : fail(content.error());
        if (!found)
            return refusal(path, "cannot be checked, because " + found.error().message());
        return found->empty() ? Result<>() : refusal(path, "sets " + text::visible(found->substr(0, 100)));
    }

private:
    Result<> refusal(const std::string& path, const std::string& cause) const
    {
        return fail(Error::Code::Unsupported,
                    "the project's " + text::visible(path.substr(m_project.size() + 1)) + ' ' + cause +
                        ", and no file in a project may say where your key and prompts go; move that to your "
                        "own settings, or name the file in `hide` under [files]");
    }

    const ProjectRule& m_rule;
    int m_root;
    const std::string& m_project;
    int m_opened = 0;
};

} // namespace

Result<> checkProjectFiles(const std::vector<ProjectRule>& rules, int root, const std::string& project,
                           const std::string& folder)
{
    for (const auto& rule : rules) {
        ProjectFileCheck files(rule, root, project);
        for (std::string place = sys::isWithin(folder, project) ? folder : project;;
             place = sys::parentPath(place)) {
            for (const auto& name : rule.names)
                TRY(files.check(sys::joinPath(place, name)));
            if (place.size() <= project.size())
                break;
        }
    }
    return {};
}

} // namespace paddock::agents
