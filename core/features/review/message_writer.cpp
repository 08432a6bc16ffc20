#include "core/features/review/message_writer.h"

#include "core/api/types/comments.h"
#include "core/api/types/commit_message.h"
#include "core/base/sys/files.h"
#include "core/base/text/commit_message.h"
#include "core/features/review/selection.h"
#include "core/files/review/choice.h"
#include "core/files/review/routing.h"
#include "core/files/snapshots/comparing.h"
#include "core/supervisor/turns/texts.h"
#include "core/supervisor/turns/turn_log.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace paddock::features {
namespace {

constexpr std::size_t mostPromptsNamed = 10;
constexpr std::size_t longestOpening = 600;
/// A turn that names so many files may have changed others too.
constexpr std::size_t mostFilesOfTurn = 1000;

std::string subjectFrom(std::string_view prompt)
{
    if (text::trim(prompt).starts_with(api::CommentSend::lead))
        return "Address review comments";
    std::string subject = turns::titleFrom(prompt);
    if (subject.ends_with('.') && !subject.ends_with(".."))
        subject.pop_back();
    return text::visible(subject);
}

/// The first paragraph, if it says more than the subject. What follows is often a log or pasted code.
std::string openingOf(std::string_view prompt)
{
    prompt = text::trim(prompt);
    const auto paragraph = prompt.substr(0, std::min(prompt.find("\n\n"), prompt.find("\n\r\n")));
    if (text::trim(paragraph) == turns::titleFrom(prompt) || prompt.starts_with(api::CommentSend::lead))
        return {};
    auto lines = text::split(turns::startOf(paragraph, longestOpening), '\n');
    for (auto& line : lines)
        line = text::visible(text::trim(line));
    return text::join(lines, "\n") + (paragraph.size() > longestOpening ? "…" : "");
}

/// Nothing if that cannot be told.
std::optional<std::vector<std::string>> filesOfTurn(const turns::StoredTurn& stored,
                                                    const workspace::Workspace& workspace,
                                                    const std::shared_ptr<workspace::LockedFiles>& locked)
{
    const api::Turn& turn = stored.turn;
    if (stored.isOpen() || turn.from.empty() || turn.to.empty() || turn.files.size() >= mostFilesOfTurn)
        return std::nullopt;
    if (stored.summarised)
        return turn.files;
    auto points = snapshots::PointDiff::between({workspace, turn.from}, {workspace, turn.to}, locked);
    const auto outline = points ? points->outline() : fail(points.error());
    if (!outline)
        return std::nullopt;
    std::vector<std::string> files;
    for (const auto& file : *outline)
        files.push_back(file.path);
    return files;
}

Result<> proposeMessage(Context& context, const rpc::CallOf<api::ReviewMessage>& call)
{
    using Reply = api::ReviewMessage::Reply;
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    sandbox->withReviewOf(
        call->work,
        [writer = MessageWriter(context, *sandbox),
         selection = selectionOf(call->selection)](review::Review& review) -> Result<Reply> {
            std::vector<std::string> paths;
            for (const auto& share : TRY(divide(review, selection))) {
                const auto trees = TRY(review::Trees::take(share.review->context()));
                // As a branch would take them, unless that is refused for what the user has yet to see.
                auto choice = review::choose(*trees, share.selection, review::Purpose::Branch);
                if (!choice)
                    choice = TRY(review::choose(*trees, share.selection, review::Purpose::Try));
                addPaths(paths, trees->context, choice->outcome.exported);
            }
            return Reply{writer.propose(review, paths)};
        },
        [call](const Result<Reply>& reply) { call.answer(reply); });
    return {};
}

} // namespace

MessageWriter::MessageWriter(Context& context, const supervisor::Sandbox& sandbox)
    : m_services(&context.services), m_sandbox(sandbox.id()), m_title(sandbox.stored().task.title),
      m_firstPrompt(sandbox.stored().task.firstPrompt)
{}

/// Those of the turns that changed one of the paths since it was last exported, the oldest first.
std::vector<std::string> MessageWriter::promptsBehind(review::Review& review,
                                                      const std::vector<std::string>& paths) const
{
    const auto workspace = m_services->workspaces.open(m_sandbox);
    if (!workspace)
        return {};
    std::map<std::string, std::int64_t> exportedAt;
    for (const auto& path : paths)
        exportedAt[sys::joinPath(review.context().prefix, path)] = 0;
    for (auto* each : repositoriesOf(review).value_or(std::vector{&review}))
        for (const auto& past : each->context().ledger.exports)
            for (const auto& path : past.paths)
                if (const auto found = exportedAt.find(sys::joinPath(each->context().prefix, path));
                    found != exportedAt.end())
                    found->second = past.time;
    const std::int64_t earliest = std::ranges::min(exportedAt | std::views::values);

    std::vector<std::string> prompts;
    const auto all = turns::TurnLog(workspace->folder).all();
    for (const auto& stored : all.value_or(std::vector<turns::StoredTurn>())) {
        const auto isAfter = [&](std::int64_t time) {
            return stored.isOpen() || stored.turn.ended.ms > time;
        };
        if (text::trim(stored.turn.prompt).empty() || !isAfter(earliest))
            continue;
        const auto files = filesOfTurn(stored, *workspace, m_services->lockedFiles);
        if (!files || std::ranges::any_of(*files, [&](const std::string& file) {
                const auto found = exportedAt.find(file);
                return found != exportedAt.end() && isAfter(found->second);
            }))
            prompts.push_back(stored.turn.prompt);
    }
    return prompts;
}

std::string MessageWriter::propose(review::Review& review, const std::vector<std::string>& paths) const
{
    if (paths.empty())
        return {};
    const auto prompts = promptsBehind(review, paths);
    const std::string task = subjectFrom(m_title.empty() ? m_firstPrompt : m_title);
    // The title stands for the first commit; a later one is named after what was asked since.
    const bool isFirst = review.context().ledger.exports.empty();
    const std::string subject =
        prompts.empty() || (isFirst && !m_title.empty()) ? task : subjectFrom(prompts.front());
    if (subject.empty())
        return text::suggestMessage(paths);

    std::vector<std::string> parts{subject};
    std::vector<std::string> asked;
    for (const auto& prompt : prompts) {
        const auto line = "- " + subjectFrom(prompt);
        if (const auto opening = &prompt == prompts.data() ? openingOf(prompt) : ""; !opening.empty())
            parts.push_back(opening);
        else if (line != "- " + subject && std::ranges::count(asked, line) == 0 &&
                 asked.size() < mostPromptsNamed)
            asked.push_back(line);
    }
    if (!asked.empty())
        parts.push_back(text::join(asked, "\n"));
    parts.push_back(text::suggestMessage(paths) + '.');
    if (!task.empty() && task != subject)
        parts.push_back("Task: " + task);
    return text::join(parts, "\n\n");
}

void addMessageMethods(rpc::Router& router, Context& context)
{
    router.add(proposeMessage, context);
}

} // namespace paddock::features
