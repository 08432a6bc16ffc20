#include "core/policy/model/settings.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/policy/model/blueprint.h"
#include "core/policy/model/key_readers.h"
#include "core/policy/model/keys.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace paddock::policy {
namespace {

constexpr std::size_t maxValueLength = 4096;

const Key* findKey(std::string_view name)
{
    const auto all = keys();
    const auto found = std::ranges::find(all, name, &Key::name);
    return found == all.end() ? nullptr : &*found;
}

bool isTableName(const std::string& name)
{
    return std::ranges::any_of(
        keys(), [prefix = name + "."](const Key& key) { return key.name.starts_with(prefix); });
}

Result<> checkType(const Input& input, Input::Type type)
{
    if (input.type == type || (input.type == Input::Type::Integer && type == Input::Type::Number))
        return {};
    return refuse(fmt::format("expected {}, not {}", describe(type), describe(input.type)));
}

Result<> checkText(const Input& input)
{
    for (const std::string& text : {input.name, input.text}) {
        if (text.size() > maxValueLength)
            return fail(Error::Code::Limit, "a value has at most 4,096 bytes");
        if (text.contains('\0'))
            return refuse("a value cannot hold a NUL character");
    }
    return {};
}

Result<Meaning> readValue(const Key& key, const Input& input)
{
    TRY(checkType(input, key.type));
    TRY(checkText(input));
    for (const auto& child : input.children)
        TRY(checkText(child));
    if (!key.choices.empty() && std::ranges::count(key.choices, input.text) == 0)
        return refuse(
            fmt::format("{} is not one of \"{}\"", inQuotes(input.text), fmt::join(key.choices, "\", \"")));
    return key.read(input);
}

Error unknownKey(const std::string& name)
{
    std::vector<std::string_view> known{"version", "blueprints"};
    for (const Key& key : keys())
        known.insert(known.end(), {key.name, key.name.substr(0, key.name.find('.'))});
    return {Error::Code::Invalid, fmt::format("unknown key {}; the nearest known one is \"{}\"",
                                              inQuotes(name.substr(0, 100)), nearestKey(name, known))};
}

/// Turns the tables of one file into entries.
class FileReader {
public:
    FileReader(Layer layer, const std::string& file) : m_origin{layer, file} {}

    Result<std::vector<Entry>> read(const Input& top)
    {
        // First, since a newer file may well have keys that we do not know.
        if (const Input* version = top.child("version"))
            TRY(locate(*version, "version", checkVersion(*version)));
        TRY(readTable(top, ""));
        return std::move(m_entries);
    }

    Result<std::vector<std::shared_ptr<const Blueprint>>> readBlueprintsOf(const Input& table)
    {
        return readBlueprints(
            table, m_origin,
            [this](const Input& inner, const std::string& prefix) -> Result<std::vector<Entry>> {
                m_entries.clear();
                TRY(readTable(inner, prefix));
                return m_entries;
            });
    }

private:
    static Result<> checkVersion(const Input& version)
    {
        TRY(checkType(version, Input::Type::Integer));
        if (version.number > settingsVersion)
            return fail(
                Error::Code::Unsupported,
                fmt::format("this Paddock reads version {}; upgrade it to use this file", settingsVersion));
        if (version.number < 1)
            return refuse(fmt::format("write version = {}", settingsVersion));
        return {};
    }

    Result<> readTable(const Input& table, const std::string& prefix)
    {
        for (const auto& child : table.children) {
            // A quoted key with a dot in it is not a key in a table, however alike they look.
            const std::string name =
                prefix + (child.name.contains('.') ? "'" + child.name + "'" : child.name);
            if (const Key* key = findKey(name)) {
                TRY(readKey(*key, child));
            } else if (isTableName(name)) {
                TRY(locate(child, name, checkType(child, Input::Type::Table)));
                TRY(readTable(child, name + "."));
            } else if (name != "version" && name != "blueprints") {
                return fail(unknownKey(name).during(originOf(child).place()));
            }
        }
        return {};
    }

    Result<> readKey(const Key& key, const Input& input)
    {
        if (key.shape == Key::Shape::One)
            return addEntry(key, input);
        if (key.shape == Key::Shape::List)
            return readList(key, input);
        TRY(locate(input, key.name, checkType(input, Input::Type::Table)));
        for (const auto& child : input.children)
            TRY(key.shape == Key::Shape::Map ? addEntry(key, child) : readList(key, child));
        return {};
    }

    Result<> readList(const Key& key, const Input& list)
    {
        TRY(locate(list, key.name, checkType(list, Input::Type::List)));
        for (Input element : list.children) {
            element.name = list.name;
            TRY(addEntry(key, element));
        }
        return {};
    }

    Result<> addEntry(const Key& key, const Input& input)
    {
        // A trusted file is stored, and a proxy's address may hold a password.
        if (key.name == "network.proxy" && m_origin.layer == Layer::Repository)
            return locate<void>(input, key.name,
                                refuse("a repository cannot choose your proxy; put it in your own settings"));
        auto meaning = TRY(locate(input, key.name, readValue(key, input)));
        m_entries.push_back({std::string(key.name), std::move(meaning), originOf(input)});
        return {};
    }

    template <typename T>
    Result<T> locate(const Input& input, std::string_view key, Result<T> result) const
    {
        if (!result)
            return fail(result.error().during(key).during(originOf(input).place()));
        return result;
    }

    Origin originOf(const Input& input) const { return {m_origin.layer, m_origin.file, input.line}; }

    Origin m_origin;
    std::vector<Entry> m_entries;
};

/// A command line has only text, so the key's type says how to take it. Text that does not fit stays text.
Input inputFromText(std::string_view text, Input::Type type)
{
    Input input{.text = std::string(text)};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), input.number);
    if (type == Input::Type::Boolean && (text == "true" || text == "false"))
        input = {.type = type, .flag = text == "true"};
    else if (type != Input::Type::String && error == std::errc() && end == text.end())
        input.type = text.find_first_not_of("-0123456789") == std::string_view::npos ? Input::Type::Integer
                                                                                     : Input::Type::Number;
    return input;
}

std::string withPlainLineEnds(std::string_view bytes)
{
    if (bytes.starts_with("\xef\xbb\xbf"))
        bytes.remove_prefix(3);
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        if (bytes.substr(i, 2) != "\r\n")
            text += bytes[i];
    return text;
}

std::unexpected<Error> tooLarge(const Origin& origin)
{
    return fail(Error::Code::Limit, origin.place() + ": a settings file has at most 256 kB");
}

} // namespace

Result<> Settings::add(std::string_view name, std::string_view value, std::string option)
{
    const Origin origin{layer, std::move(option)};
    const Key* key = findKey(name);
    if (!key)
        return fail(unknownKey(std::string(name)).during(origin.place()));
    const Input input = inputFromText(value, key->type);
    if (input.type == Input::Type::String && key->type != Input::Type::String)
        return refuse(
            fmt::format("{}: expected {}, not {}", origin.place(), describe(key->type), inQuotes(value)));
    auto meaning = readValue(*key, input);
    if (!meaning)
        return fail(meaning.error().during(origin.place()));
    entries.push_back({std::string(name), std::move(*meaning), origin});
    return {};
}

Result<Settings> parseSettings(std::string_view bytes, Layer layer, const std::string& file)
{
    const Origin origin{layer, file};
    if (bytes.size() > maxSettingsSize)
        return tooLarge(origin);
    if (bytes.contains('\0'))
        return refuse(origin.place() + ": this is UTF-16 or not text at all; save it as UTF-8");

    Settings settings{.layer = layer, .text = withPlainLineEnds(bytes)};
    settings.digest = digest::sha256(settings.text);
    const Input top = TRY(readToml(settings.text, origin));
    settings.entries = TRY(FileReader(layer, file).read(top));
    if (const Input* blueprints = top.child("blueprints"))
        settings.blueprints = TRY(FileReader(layer, file).readBlueprintsOf(*blueprints));
    return settings;
}

Result<std::optional<Settings>> loadSettings(const std::string& path, Layer layer)
{
    // O_PATH opens nothing, so a link to a FIFO or a device has no effect before it is refused.
    const Origin origin{layer, path};
    const auto handle = sys::openAt(AT_FDCWD, path, O_PATH);
    if (!handle) {
        if (handle.error().errnum() == ENOENT && !sys::statAt(AT_FDCWD, path))
            return std::nullopt;
        return fail(Error::system(handle.error().errnum(), "reading", origin.place()));
    }
    if (!S_ISREG(TRY(sys::statAt(handle->get())).st_mode))
        return refuse(origin.place() + ": this is not a regular file");
    const auto bytes = sys::readFile(sys::fdPath(handle->get()), maxSettingsSize);
    if (!bytes)
        return bytes.error().code() == Error::Code::Limit
                   ? tooLarge(origin)
                   : fail(Error::system(bytes.error().errnum(), "reading", origin.place()));
    return TRY(parseSettings(*bytes, layer, path));
}

std::string settingsPath(Layer layer, const std::string& configFolder, const std::string& project)
{
    if (layer == Layer::Global || layer == Layer::Repository)
        return sys::joinPath(layer == Layer::Global ? configFolder : project, "paddock.toml");
    if (layer != Layer::Project)
        return {};
    return fmt::format("{}/projects/{}-{}.toml", configFolder, sys::baseName(project).substr(0, 100),
                       digest::sha256(project).substr(0, 16));
}

} // namespace paddock::policy
