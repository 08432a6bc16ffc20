#include "core/supervisor/protocol/wording.h"

#include "core/api/types/run_events.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::runner {

std::string commandLineOf(const watch::ExecEvent& event)
{
    auto words = event.argv;
    words.resize(std::max<std::size_t>(1, words.size()));
    words.front() = sys::baseName(event.path);
    return text::showCommand(words);
}

api::LimitKind shownKind(limits::Kind kind)
{
    return api::named<api::LimitKind>(nameOf(kind)).value();
}

api::LimitEvent eventOf(const limits::Alert& alert)
{
    return {.limit = shownKind(alert.kind),
            .level = alert.hit ? api::AlertLevel::Hit : api::AlertLevel::Warning,
            .used = alert.used,
            .allowed = alert.allowed,
            .approximate = alert.approximate,
            .message = alert.message};
}

bool isConversationId(const std::string& word)
{
    constexpr std::size_t longestId = 100;
    const auto isPart = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
    };
    return !word.empty() && word.size() <= longestId && !word.starts_with('-') &&
           std::ranges::all_of(word, isPart);
}

std::string agentEventLine(std::string_view kind, Json fields)
{
    fields.update({{"kind", kind}, {"time", text::timestamp(text::nowMs())}});
    return text::encodeJson(std::move(fields)) + '\n';
}

} // namespace paddock::runner
