#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/policy/model/devices.h"
#include "core/policy/model/key_readers.h"
#include "core/policy/model/keys.h"
#include "core/policy/model/paths.h"

#include <algorithm>
#include <fmt/format.h>

namespace paddock::policy {
namespace {

/// Refuses the patterns that would look as if they protect something, and match nothing.
Result<std::string> checkedPattern(std::string_view pattern)
{
    std::string normal(pattern.starts_with("./") ? pattern.substr(1) : pattern);
    const auto bad = [&](std::string_view cause) {
        return refuse(fmt::format("{} {}", inQuotes(pattern), cause));
    };
    if (normal.find_first_not_of("/. ") == std::string::npos)
        return bad("names no file; \"**\" is the whole project");
    if (normal.starts_with("~/") || ("/" + normal + "/").contains("/../"))
        return bad("is outside the project, and patterns match only inside it");
    if (normal.starts_with('!'))
        return bad("cannot start with !; make exceptions to files.hide in files.reveal");
    if (normal.starts_with('#'))
        return bad("would be read as a comment; write '\\#' for the character");
    if (std::ranges::any_of(normal, [](unsigned char byte) { return byte < ' '; }))
        return bad("has a control character; separate folders with /");
    return normal;
}

Result<Meaning> readPattern(const Input& input, SettingList<std::string> Policy::Files::* list,
                            std::string_view sentence, Permission::Effect effect)
{
    const auto pattern = TRY(checkedPattern(input.text));
    return Meaning{text::visible(pattern),
                   {fmt::format(fmt::runtime(sentence), inQuotes(pattern)), effect},
                   appending(&Policy::files, list, pattern),
                   pattern};
}

Result<Mount> checkedMount(const Input& input)
{
    for (const auto& field : input.children) {
        TRY(checkPartName("files.mounts", field));
        if (field.type != Input::Type::String)
            return refuse(fmt::format("{} must be {}", field.name, describe(Input::Type::String)));
    }
    const Input* source = input.child("source");
    const Input* target = input.child("target");
    const Input* mode = input.child("mode");
    if (!source)
        return refuse("a mount needs a source, as in { source = \"~/datasets\" }");
    if (mode && mode->text != "read-only" && mode->text != "copy")
        return refuse(fmt::format("mode must be \"read-only\" or \"copy\", not {}", inQuotes(mode->text)));

    Mount mount{.mode = mode && mode->text == "copy" ? MountMode::Copy : MountMode::ReadOnly};
    mount.source = TRY(normalPath(source->text));
    mount.target = target ? TRY(normalPath(target->text)) : mount.source;
    if (target && !mount.target.starts_with('/') && !mount.target.starts_with('~'))
        return refuse("a target starts with / or ~/");
    for (const auto& path : {mount.source, mount.target}) {
        if (path == "/" || path == "~")
            return refuse(fmt::format("{} is too wide for a mount; name a folder inside it", inQuotes(path)));
        for (const char* special : {"/proc", "/sys", "/dev"})
            if (sys::isWithin(path, special))
                return refuse(
                    fmt::format("a sandbox has its own {}; for hardware, use files.devices", special));
    }
    return mount;
}

} // namespace

Result<Meaning> readWorkspace(const Input& input)
{
    const auto meaning = [&](WorkspaceMode mode, Permission grant) {
        return Meaning{input.text, std::move(grant),
                       assigning(&Policy::files, &Policy::Files::workspace, mode)};
    };
    if (input.text == "read-only")
        return meaning(WorkspaceMode::ReadOnly,
                       {"The project is read-only in the sandbox.", Permission::Effect::Narrows});
    if (input.text == "empty")
        return meaning(WorkspaceMode::Empty,
                       {"The sandbox starts with an empty folder in place of the project.",
                        Permission::Effect::Narrows});
    return meaning(WorkspaceMode::Copy, {"The sandbox works on a copy of the project."});
}

Result<Meaning> readHide(const Input& input)
{
    return readPattern(input, &Policy::Files::hide, "Project files that match {} are hidden.",
                       Permission::Effect::Narrows);
}

Result<Meaning> readReveal(const Input& input)
{
    return readPattern(input, &Policy::Files::reveal,
                       "The sandbox may read project files that match {}, even those that look like secrets.",
                       Permission::Effect::Widens);
}

Result<Meaning> readReadOnly(const Input& input)
{
    return readPattern(input, &Policy::Files::readOnly, "Project files that match {} are read-only.",
                       Permission::Effect::Narrows);
}

Result<Meaning> readMount(const Input& input)
{
    const auto mount = TRY(checkedMount(input));
    const bool copy = mount.mode == MountMode::Copy;
    const bool moved = mount.target != mount.source;
    return Meaning{
        fmt::format("{}{} ({})", text::visible(mount.source),
                    moved ? " at " + text::visible(mount.target) : "", copy ? "copy" : "read-only"),
        {fmt::format("The sandbox may read everything in {}{}{}.", inQuotes(mount.source),
                     moved ? ", at " + inQuotes(mount.target) : "", copy ? ", and change its own copy" : ""),
         Permission::Effect::Widens},
        appending(&Policy::files, &Policy::Files::mounts, mount),
        mount.target};
}

Result<Meaning> readDevice(const Input& input)
{
    return Meaning{
        input.text,
        {fmt::format("The sandbox may use {}.", findDevice(input.text)->words), Permission::Effect::Widens},
        appending(&Policy::files, &Policy::Files::devices, input.text),
        input.text};
}

std::string inQuotes(std::string_view text)
{
    std::string escaped;
    for (const char byte : text) {
        if (byte == '"' || byte == '\\')
            escaped += '\\';
        escaped += byte;
    }
    return '"' + text::visible(escaped) + '"';
}

} // namespace paddock::policy
