#include "core/base/text/words.h"
#include "core/files/git/command.h"
#include "core/files/git/index.h"
#include "core/files/git/patterns.h"
#include "core/files/parsers/parsers.h"

#include <charconv>
#include <cstdlib>
#include <nlohmann/json.hpp>

namespace paddock::parsers {
namespace {

/// Unlike text::split(), it keeps the empty ones.
std::vector<std::string> fieldsOf(std::string_view text)
{
    std::vector<std::string> fields;
    for (std::size_t end = 0; (end = text.find('\0')) != std::string_view::npos; text.remove_prefix(end + 1))
        fields.emplace_back(text.substr(0, end));
    return fields;
}

std::string_view takeField(std::string_view& rest)
{
    const auto line = diff::takeLine(rest);
    return line.substr(0, line.find('\n'));
}

std::optional<std::string> takeContent(std::string_view& rest, std::string_view size)
{
    std::size_t count = 0;
    if (std::from_chars(size.data(), size.data() + size.size(), count).ec != std::errc() ||
        count > rest.size())
        return std::nullopt;
    std::string content(rest.substr(0, count));
    rest.remove_prefix(count);
    return content;
}

} // namespace

std::string packageScript(const jobs::PackageScript& job)
{
    // What lies deeper is dropped as it is read.
    const auto shallow = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) { return depth <= 2; };
    const auto parsed = nlohmann::json::parse(job.package, shallow, false);
    std::string lines;
    if (const auto scripts = parsed.find("scripts"); scripts != parsed.end())
        for (const auto& key : {"pre" + job.script, job.script, "post" + job.script})
            if (const auto script = scripts->find(key); script != scripts->end() && script->is_string())
                lines += script->get<std::string>() + '\n';
    return lines;
}

std::optional<bool> matchRules(const jobs::MatchRules& job)
{
    git::Patterns patterns;
    patterns.addFile(job.rules);
    return patterns.match(job.path, job.isFolder, job.anyCase);
}

bool ignoresAll(const jobs::IgnoresAll& job)
{
    std::vector<std::string> rules;
    for (const auto& line : text::split(job.rules, '\n'))
        if (const auto rule = text::trim(line); !rule.empty() && !rule.starts_with('#'))
            rules.emplace_back(rule);
    return rules == std::vector<std::string>{"*"};
}

std::optional<std::string> firstCommit(const jobs::FirstCommit& job)
{
    const auto commits = text::split(job.reflog, ' ');
    if (commits.size() < 2 || commits[0].find_first_not_of('0') != std::string::npos)
        return std::nullopt;
    return commits[1];
}

std::vector<std::string> listIndex(const jobs::ListIndex& job)
{
    auto index = git::Index::parse(job.index).value_or(git::Index());
    std::vector<std::string> paths;
    paths.reserve(index.entries.size());
    for (auto& entry : index.entries)
        paths.push_back(std::move(entry.path));
    std::ranges::sort(paths);
    return paths;
}

std::set<std::string> listCommits(const jobs::ListCommits& job)
{
    return git::commitsIn(job.lines);
}

bool namesRemote(const jobs::NamesRemote& job)
{
    return std::ranges::any_of(text::split(job.config, '\n'), [&](const std::string& line) {
        const auto setting = text::trim(line);
        return setting.starts_with("url") && (setting.contains(':') || setting.contains(job.project));
    });
}

jobs::ReadPiece::Reply readPiece(const jobs::ReadPiece& job)
{
    const auto about = fieldsOf(job.about);
    if (about.size() != 9)
        return std::nullopt;
    const bool hasStart = about[5].find_first_not_of("0123456789abcdef") == std::string::npos;
    return jobs::ReadPiece::Piece{.kind = about[0],
                                  .name = about[1],
                                  .key = about[2],
                                  .top = about[3],
                                  .commits = std::strtoull(about[4].c_str(), nullptr, 10),
                                  .start = hasStart ? about[5] : "",
                                  .version = about[6],
                                  .beneath = about[7],
                                  .outside = about[8]};
}

std::vector<std::string> listPaths(const jobs::ListPaths& job)
{
    return fieldsOf(job.list);
}

jobs::ReadGitFiles::Reply readGitFiles(const jobs::ReadGitFiles& job)
{
    std::string_view rest = job.output;
    jobs::ReadGitFiles::Outcome outcome{std::string(takeField(rest))};
    while (outcome.verdict == "ready" && !rest.empty()) {
        const auto name = takeField(rest);
        const auto sizes = text::split(takeField(rest), ' ');
        const bool isOwn = name.starts_with("own/");
        if ((!isOwn && !name.starts_with("common/")) || sizes.size() != 2)
            return std::nullopt;
        auto before = takeContent(rest, sizes[0]);
        auto after = takeContent(rest, sizes[1]);
        if ((!before && sizes[0] != "-1") || !after)
            return std::nullopt;
        outcome.files.push_back(
            {isOwn, std::string(name.substr(name.find('/') + 1)), std::move(before), std::move(*after)});
    }
    return outcome;
}

} // namespace paddock::parsers
