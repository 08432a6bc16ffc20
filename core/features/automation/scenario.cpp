#include "core/features/automation/scenario.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/input.h"
#include "core/policy/model/keys.h"
#include "core/supervisor/sandboxes/registry.h"

#include <algorithm>
#include <filesystem>

namespace paddock::evaluation {
namespace {

using policy::Input;

constexpr std::size_t largestScenario = 256 << 10;
constexpr std::size_t longestScenarioName = 32;
constexpr std::size_t mostScenarioValues = 100;
constexpr std::array<std::string_view, 12> scenarioKeys{"version", "name",    "task",  "blueprint",
                                                        "from",    "agents",  "runs",  "parallel",
                                                        "timeout", "protect", "files", "score"};
constexpr std::array<std::string_view, 3> scoreKeys{"name", "command", "timeout"};

std::unexpected<Error> badValue(std::string why)
{
    return fail(Error::Code::Invalid, std::move(why));
}

std::unexpected<Error> unknownKey(const Input& input, std::span<const std::string_view> known)
{
    return badValue("unknown key \"" + text::visible(input.name.substr(0, 80)) +
                    "\"; the nearest known one is \"" + std::string(policy::nearestKey(input.name, known)) +
                    '"');
}

Result<> requireType(const Input& input, Input::Type type)
{
    if (input.type != type)
        return badValue("expected " + std::string(describe(type)) + ", not " +
                        std::string(describe(input.type)));
    if (input.children.size() > mostScenarioValues)
        return fail(Error::Code::Limit, "it can hold at most 100 values");
    return {};
}

Result<std::string> textIn(const Input& input)
{
    TRY(requireType(input, Input::Type::String));
    if (text::trim(input.text).empty() || input.text.contains('\0'))
        return badValue("a value cannot be empty, or hold a NUL character");
    return input.text;
}

Result<int> numberIn(const Input& input, int most)
{
    TRY(requireType(input, Input::Type::Integer));
    if (input.number < 1 || input.number > most)
        return badValue("expected a number from 1 to " + std::to_string(most));
    return static_cast<int>(input.number);
}

Result<std::chrono::milliseconds> durationIn(const Input& input)
{
    const auto duration = TRY(text::parseDuration(TRY(textIn(input))));
    if (duration.count() == 0)
        return badValue("a time limit cannot be zero");
    return duration;
}

Result<std::string> projectPathIn(const Input& input)
{
    std::string path = std::filesystem::path(TRY(textIn(input))).lexically_normal();
    if (path.size() > 1 && path.ends_with('/'))
        path.pop_back();
    if (path.starts_with('/') || path.starts_with('~') || path == "." || sys::isWithin(path, "..") ||
        path.find_first_of("*?[\\\n") != std::string::npos)
        return badValue(
            '"' + text::visible(input.text) +
            "\" is no file or folder in the project; write its path from the top, with no pattern");
    return path;
}

/// A command by itself, or a table.
Result<ScoreCommand> scoreIn(const Input& input)
{
    ScoreCommand score;
    if (input.type != Input::Type::Table)
        score.command = TRY(textIn(input));
    for (const Input& field : input.children) {
        if (field.name == "name")
            score.name = TRY(textIn(field));
        else if (field.name == "command")
            score.command = TRY(textIn(field));
        else if (field.name == "timeout")
            score.timeout = TRY(durationIn(field));
        else
            return unknownKey(field, scoreKeys);
    }
    if (score.command.empty())
        return badValue("each score needs a command");
    if (score.name.empty())
        score.name = score.command;
    return score;
}

template <typename T>
Result<std::vector<T>> listIn(const Input& input, Result<T> (*read)(const Input&))
{
    TRY(requireType(input, Input::Type::List));
    std::vector<T> values;
    values.reserve(input.children.size());
    for (const Input& element : input.children)
        values.push_back(TRY(read(element)));
    return values;
}

Result<> readScenarioKey(Scenario& scenario, const Input& input)
{
    const std::string& key = input.name;
    if (key == "version" && TRY(numberIn(input, 1000)) > scenarioVersion)
        return fail(Error::Code::Unsupported, "this file is for a later Paddock");
    if (key == "name")
        scenario.name = TRY(textIn(input));
    else if (key == "task")
        scenario.task = TRY(textIn(input));
    else if (key == "blueprint")
        scenario.blueprint = TRY(textIn(input));
    else if (key == "from")
        scenario.from = TRY(textIn(input));
    else if (key == "agents")
        scenario.agents = TRY(listIn(input, textIn));
    else if (key == "runs")
        scenario.runs = TRY(numberIn(input, mostRuns));
    else if (key == "parallel")
        scenario.parallel = TRY(numberIn(input, mostParallel));
    else if (key == "timeout")
        scenario.timeout = TRY(durationIn(input));
    else if (key == "protect")
        scenario.protect = TRY(listIn(input, projectPathIn));
    else if (key == "files")
        scenario.files = TRY(textIn(input));
    else if (key == "score")
        scenario.scores = TRY(listIn(input, scoreIn));
    else if (key != "version")
        return unknownKey(input, scenarioKeys);
    return {};
}

/// A scenario may come from anybody, so it can show scoring only what lies beside it.
Result<std::string> scoringFolder(const std::string& written, const std::string& file,
                                  const std::string& project)
{
    const std::string beside = TRY(sys::realPath(sys::parentPath(file)));
    auto folder = sys::realPath(sys::joinPath(beside, written));
    if (!folder || !sys::isFolder(*folder) || *folder == beside || !sys::isWithin(*folder, beside))
        return badValue('"' + text::visible(written) + "\" is no folder beneath the scenario's own");
    if (sys::isWithin(*folder, project) || sys::isWithin(project, *folder))
        return badValue(
            "this folder has to lie apart from the project; list the project's own files under protect");
    return folder;
}

} // namespace

Result<Scenario> parseScenario(std::string_view bytes, const std::string& file)
{
    if (bytes.starts_with("\xEF\xBB\xBF"))
        bytes.remove_prefix(3);
    policy::Origin origin{policy::Layer::Repository, file};
    const Input table = TRY(policy::readToml(bytes, origin));
    Scenario scenario{.name = std::filesystem::path(file).stem()};
    for (const Input& input : table.children) {
        origin.line = input.line;
        if (const auto read = readScenarioKey(scenario, input); !read)
            return fail(read.error().during(text::visible(input.name.substr(0, 80))).during(origin.place()));
    }
    const std::string place = text::visible(file) + ": ";
    if (scenario.name.size() > longestScenarioName || !supervisor::isValidName(scenario.name))
        return badValue(place + "give the scenario a name of up to 32 letters, digits, dots, dashes and "
                                "underscores, as in name = \"fix-parser\"");
    if (scenario.task.empty())
        return badValue(place + "it has no task; add one, as in task = \"Fix the failing test\"");
    if (scenario.scores.empty())
        return badValue(place + "it has no scoring command; add one, as in score = [\"npm test\"]");
    return scenario;
}

Result<Scenario> loadScenario(const std::string& file, const std::string& project)
{
    const auto opened = TRY(sys::openAt(AT_FDCWD, file, O_RDONLY | O_NONBLOCK));
    if (!S_ISREG(TRY(sys::statAt(opened.get())).st_mode))
        return badValue(text::visible(file) + " is not a plain file; name a scenario's TOML file");
    const auto bytes = sys::readAll(opened.get(), largestScenario);
    if (!bytes)
        return fail(bytes.error().during(text::visible(file)));
    auto scenario = TRY(parseScenario(*bytes, file));
    if (scenario.files.empty())
        return scenario;
    const auto folder = scoringFolder(scenario.files, file, project);
    if (!folder)
        return fail(folder.error().during("files").during(text::visible(file)));
    scenario.files = *folder;
    return scenario;
}

} // namespace paddock::evaluation
