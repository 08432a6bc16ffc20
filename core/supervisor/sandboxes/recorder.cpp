#include "core/supervisor/sandboxes/recorder.h"

#include "core/api/types/codec.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/isolation/rootfs/environment.h"

#include <nlohmann/json.hpp>

namespace paddock::supervisor {
namespace {

constexpr std::string_view maskOpening = "[secret:";
/// Shorter values are switches such as "true", and masking them would garble the record.
constexpr std::size_t shortestSecret = 8;
/// The lines of a key's body are longer than this, and have no spaces, unlike those around it.
constexpr std::size_t shortestKeyLine = 32;
constexpr std::string_view keyLineSuffix = ", one line";

} // namespace

void Recorder::learnSecrets(const sys::Environment& environment)
{
    for (const auto& [name, value] : environment)
        if (value.size() >= shortestSecret && !value.starts_with('/') && rootfs::looksSecret(name))
            learnSecret(name, value);
}

void Recorder::learnSecret(const std::string& name, const std::string& value)
{
    const std::scoped_lock lock(m_mutex);
    if (value.size() < shortestSecret)
        return;
    m_secrets.emplace(value, name);
    // A key of several lines looks like this on a terminal.
    std::string shown;
    for (const char byte : value)
        shown.append(byte == '\n' ? 1 : 0, '\r').push_back(byte);
    m_secrets.emplace(std::move(shown), name);
    // Programs indent such a key, number its lines, or show only some.
    for (const auto& whole : text::split(value, '\n'))
        if (const auto line = text::trim(whole);
            line.size() >= shortestKeyLine && !line.contains(' ') && line != text::trim(value))
            m_secrets.emplace(line, name + std::string(keyLineSuffix));
}

std::string Recorder::mask(std::string text) const
{
    const std::scoped_lock lock(m_mutex);
    // Whole values go first, since only they can be put back.
    for (const bool lines : {false, true}) {
        for (const auto& [value, name] : m_secrets) {
            if (name.ends_with(keyLineSuffix) != lines)
                continue;
            for (std::size_t at = 0; (at = text.find(value, at)) != std::string::npos;) {
                const std::string mark = std::string(maskOpening) + name + ']';
                text.replace(at, value.size(), mark);
                at += mark.size();
            }
        }
    }
    return text;
}

std::vector<std::string> Recorder::mask(std::vector<std::string> texts) const
{
    for (auto& text : texts)
        text = mask(std::move(text));
    return texts;
}

std::size_t Recorder::settledLength(std::string_view stream) const
{
    const std::scoped_lock lock(m_mutex);
    std::size_t cut = stream.size();
    // Moving the cut for one secret may put it into the middle of another.
    for (std::size_t before = cut + 1; cut < before;) {
        before = cut;
        for (const auto& [value, name] : m_secrets)
            for (std::size_t at = cut - std::min(cut, value.size() - 1); at < cut; ++at)
                if (value.starts_with(stream.substr(at, value.size())))
                    cut = at;
    }
    return cut;
}

Result<std::vector<std::string>> Recorder::unmask(std::vector<std::string> texts,
                                                  const sys::Environment& environment)
{
    for (auto& word : texts) {
        for (std::size_t at = 0; (at = word.find(maskOpening, at)) != std::string::npos;) {
            const auto end = word.find(']', at);
            if (end == std::string::npos)
                break;
            const std::string name = word.substr(at + maskOpening.size(), end - at - maskOpening.size());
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

void Recorder::append(const rpc::Entry& kind, const void* event, Masking masking)
{
    Json fields = api::encode(event, kind.fields(), api::Flow::FromDaemon);
    if (masking == Masking::On)
        maskStrings(fields);
    m_writer.append(m_sandbox, kind.about.name, text::encodeJson(std::move(fields)));
}

} // namespace paddock::supervisor
