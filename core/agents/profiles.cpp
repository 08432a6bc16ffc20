#include "core/agents/profiles.h"

#include "core/resources/resources.h"
#include "core/sys/files.h"
#include "core/text/bytes.h"
#include "core/text/words.h"

#include <toml++/toml.h>

namespace paddock::agents {
namespace {

Profile readProfile(const resources::File& file)
{
    const toml::table table = toml::parse(file.content);
    const auto list = [&](std::string_view key) {
        std::vector<std::string> items;
        for (const auto& item : *table[key].as_array())
            items.push_back(item.value_or(""));
        return items;
    };
    const std::string fileName = sys::baseName(file.name);
    return {fileName.substr(0, fileName.rfind('.')), table["name"].value_or(""), list("command"),
            list("hosts")};
}

} // namespace

const std::vector<Profile>& profiles()
{
    static const auto all = [] {
        std::vector<Profile> read;
        for (const auto& file : resources::under("agents/"))
            read.push_back(readProfile(file));
        return read;
    }();
    return all;
}

Result<Profile> findProfile(const std::string& id)
{
    std::vector<std::string> known;
    for (const auto& profile : profiles()) {
        if (profile.id == id)
            return profile;
        known.push_back(profile.id);
    }
    return fail(Error::Code::Invalid, "there is no agent \"" + text::visible(id) + "\"; choose one of " +
                                          text::join(known, ", ") + " or shell");
}

} // namespace paddock::agents
