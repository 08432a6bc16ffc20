#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/policy/model/key_readers.h"
#include "core/policy/model/keys.h"
#include "core/policy/model/paths.h"

#include <algorithm>
#include <fmt/format.h>

namespace paddock::policy {
namespace {

bool isVolumeName(std::string_view name)
{
    const auto isPlain = [](unsigned char letter) { return letter < 128 && std::isalnum(letter) != 0; };
    name.remove_prefix(name.starts_with('@') ? 1 : 0);
    return !name.empty() && name.size() <= 64 && isPlain(name[0]) &&
           std::ranges::all_of(name, [&](char letter) {
               return isPlain(letter) || std::string_view("-_.").contains(letter);
           });
}

Result<Meaning> volumeMeaning(const std::string& name, const std::string& written)
{
    if (!isVolumeName(name))
        return refuse(
            fmt::format("{} cannot be a volume's name; use up to 64 letters, digits, \"-\", \"_\" and "
                        "\".\", starting with a letter or digit",
                        inQuotes(name.substr(0, 80))));
    const auto target = TRY(normalPath(written));
    if (target == "/" || (!target.starts_with('/') && !target.starts_with("~/")))
        return refuse("a volume's target is a folder that starts with / or ~/, such as /notes");
    for (const char* own :
         {"/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run", "/sbin", "/sys", "/usr", "/var/run"})
        if (sys::isWithin(target, own) || sys::isWithin(own, target))
            return refuse(fmt::format(
                "a volume cannot take the place of the sandbox's {}; choose a folder such as /notes", own));
    const auto* const reach =
        name.starts_with('@') ? "sandboxes of any of your projects" : "sandboxes of this project";
    return Meaning{fmt::format("{} at {}", name, text::visible(target)),
                   {fmt::format("The sandbox may read and change the volume {}, at {}, which it shares with "
                                "the {} that name it.",
                                inQuotes(name), inQuotes(target), reach),
                    Permission::Effect::Widens},
                   appending(&Policy::files, &Policy::Files::volumes, Volume{name, target}),
                   target};
}

} // namespace

Result<Meaning> readVolume(const Input& input)
{
    for (const auto& field : input.children) {
        TRY(checkPartName("files.volumes", field));
        if (field.type != Input::Type::String)
            return refuse(fmt::format("{} must be {}", field.name, describe(Input::Type::String)));
    }
    if (!input.child("name") || !input.child("target"))
        return refuse(R"(a volume needs a name and a target, as in { name = "notes", target = "/notes" })");
    return volumeMeaning(input.child("name")->text, input.child("target")->text);
}

Result<Meaning> readVolumeOption(const std::string& option)
{
    const auto colon = option.find(':');
    auto meaning = colon == std::string::npos
                       ? refuse("expected NAME:TARGET, such as notes:/notes")
                       : volumeMeaning(option.substr(0, colon), option.substr(colon + 1));
    return meaning ? std::move(meaning) : fail(meaning.error().during("--volume"));
}

} // namespace paddock::policy
