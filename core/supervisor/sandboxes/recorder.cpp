#include "core/supervisor/sandboxes/recorder.h"

#include "core/api/types/codec.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/isolation/rootfs/environment.h"

#include <nlohmann/json.hpp>

namespace paddock::supervisor {

void Recorder::learnSecrets(const sys::Environment& environment)
{
    for (const auto& [name, value] : environment)
        if (!value.starts_with('/') && rootfs::looksSecret(name))
            learnSecret(name, value);
}

void Recorder::learnSecret(const std::string& name, const std::string& value)
{
    const std::scoped_lock lock(m_mutex);
    m_masks.learn(name, value);
}

void Recorder::learnMasks(text::Masks masks)
{
    const std::scoped_lock lock(m_mutex);
    m_masks.names.merge(masks.names);
}

text::Masks Recorder::masks() const
{
    const std::scoped_lock lock(m_mutex);
    return m_masks;
}

std::string Recorder::mask(std::string text) const
{
    const std::scoped_lock lock(m_mutex);
    return m_masks.mask(std::move(text));
}

std::vector<std::string> Recorder::mask(std::vector<std::string> texts) const
{
    for (auto& text : texts)
        text = mask(std::move(text));
    return texts;
}

std::vector<std::string> Recorder::showCommands(const std::vector<std::vector<std::string>>& commands) const
{
    std::vector<std::string> lines;
    lines.reserve(commands.size());
    for (const auto& argv : commands)
        lines.push_back(text::showCommand(mask(argv)));
    return lines;
}

std::size_t Recorder::settledLength(std::string_view stream) const
{
    const std::scoped_lock lock(m_mutex);
    return m_masks.settledLength(stream);
}

Result<std::vector<std::string>> Recorder::unmask(std::vector<std::string> texts,
                                                  const sys::Environment& environment)
{
    for (auto& word : texts) {
        for (std::size_t at = 0; (at = word.find(text::Masks::opening, at)) != std::string::npos;) {
            const auto end = word.find(']', at);
            if (end == std::string::npos)
                break;
            const std::string name =
                word.substr(at + text::Masks::opening.size(), end - at - text::Masks::opening.size());
            if (!environment.contains(name))
                return fail(Error::Code::State,
                            "the command held the value of " + text::visible(name) +
                                ", which Paddock does not store; set that variable and try again");
            word.replace(at, end + 1 - at, environment.at(name));
            at += environment.at(name).size();
        }
    }
    return texts;
}

void Recorder::maskStrings(Json& value) const
{
    if (auto* text = value.get_ptr<std::string*>())
        *text = mask(std::move(*text));
    else if (value.is_structured())
        for (Json& item : value)
            maskStrings(item);
}

database::Event Recorder::encode(const rpc::Entry& kind, const void* event, Masking masking) const
{
    Json fields = api::encode(event, kind.fields(), api::Flow::FromDaemon);
    if (masking == Masking::On)
        maskStrings(fields);
    return {m_sandbox, kind.about.name, text::encodeJson(std::move(fields))};
}

void Recorder::append(const rpc::Entry& kind, const void* event, Masking masking, database::Source source)
{
    auto encoded = encode(kind, event, masking);
    m_writer.append(encoded.sandbox, encoded.kind, std::move(encoded.fields), std::move(source));
}

} // namespace paddock::supervisor
