#include "core/api/types/turns.h"
#include "core/base/text/words.h"
#include "core/features/common/values.h"
#include "core/features/turns/methods.h"
#include "core/files/review/routing.h"
#include "core/supervisor/lifecycle/snapshotting.h"
#include "core/supervisor/turns/turns.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

namespace paddock::features {
namespace {

Result<api::Turn> turnToUndo(const std::string& sandbox, const Result<std::vector<api::Turn>>& listed,
                             int number)
{
    const auto all = TRY(Result(listed));
    const auto turn = std::ranges::find(all, number, &api::Turn::number);
    if (turn == all.end())
        return fail(Error::Code::NotFound, '"' + sandbox + "\" has no turn " + std::to_string(number) +
                                               "; `paddock turns " + sandbox + "` lists them");
    if (!turn->canRewind)
        return fail(Error::Code::State,
                    "there is no checkpoint before turn " + std::to_string(number) + ". " + turn->problem);
    return *turn;
}

template <typename Call>
void withTurn(Context& context, const supervisor::SandboxPtr& sandbox, const Call& call,
              std::function<void(const api::Turn&)> then)
{
    context.turns.list(sandbox, [call, then = std::move(then)](const Result<std::vector<api::Turn>>& all) {
        if (const auto turn = turnToUndo(call->sandbox, all, call->number))
            then(*turn);
        else
            call.fail(turn.error());
    });
}

Result<> listTurns(Context& context, const rpc::CallOf<api::TurnList>& call)
{
    context.turns.list(TRY(context.registry.find(call->sandbox)), [call](Result<std::vector<api::Turn>> all) {
        // A message has 16 MiB, and escapes can make a text six times as long. The newest turns stay whole.
        constexpr std::size_t mostBytes = 12 << 20;
        constexpr std::size_t shortText = 200;
        std::size_t bytes = 0;
        for (auto& turn : std::views::reverse(all ? std::span(*all) : std::span<api::Turn>())) {
            if (bytes += api::encodeText(turn).size(); bytes < mostBytes)
                continue;
            turn.prompt.resize(std::min(turn.prompt.size(), shortText));
            turn.reply.resize(std::min(turn.reply.size(), shortText));
            turn.files = turn.untested = turn.hosts = {};
            turn.commands.clear();
            turn.requests.clear();
            turn.dependencies.clear();
            turn.problem = "The list is too long for the details of this turn.";
        }
        call.answer(all);
    });
    return {};
}

Result<std::int64_t> exportsSince(review::Review& review, api::Time time)
{
    std::set<std::int64_t> times;
    for (auto* each : TRY(repositoriesOf(review))) {
        TRY(each->context().prepare());
        for (const auto& past : each->context().ledger.exports)
            times.insert(past.time);
    }
    return std::distance(times.upper_bound(time.ms), times.end());
}

Result<> rewindTurn(Context& context, const rpc::CallOf<api::TurnRewind>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    withTurn(context, sandbox, call,
             [&context, sandbox, call, caller = TRY(callerOf(call->context))](const api::Turn& turn) {
                 const auto answer = [sandbox, call, turn](const Result<supervisor::Restored>& restored) {
                     if (!restored)
                         return call.fail(restored.error());
                     sandbox->withReview(
                         [began = turn.began](review::Review& review) { return exportsSince(review, began); },
                         [sandbox, call, turn, restored](const Result<std::int64_t>& exports) {
                             call.reply({.sandbox = sandboxOf(*sandbox),
                                         .backup = restored->backup,
                                         .prompt = turn.prompt,
                                         .conversation = turn.rewindsConversation,
                                         .exportsSince = exports.value_or(0),
                                         .notRestarted = restored->notRestarted
                                                             ? restored->notRestarted->message()
                                                             : ""});
                         });
                 };
                 restoreSandbox(context.services, context.lifecycle, sandbox,
                                {.point = turn.from, .caller = caller, .cancellation = call.cancellation()},
                                answer);
             });
    return {};
}

Result<> forkAtTurn(Context& context, const rpc::CallOf<api::TurnFork>& call)
{
    const auto source = TRY(context.registry.find(call->sandbox));
    withTurn(context, source, call, [&context, source, call](const api::Turn& turn) {
        forkSandbox(context.services, context.registry, source, turn.from, call->name, call.cancellation(),
                    [call](const Result<supervisor::SandboxPtr>& fork) {
                        if (fork)
                            call.reply(sandboxOf(**fork));
                        else
                            call.fail(fork.error());
                    });
    });
    return {};
}

} // namespace

void addTurnMethods(rpc::Router& router, Context& context)
{
    router.add(listTurns, context);
    router.add(rewindTurn, context);
    router.add(forkAtTurn, context);
    addTitleMethods(router, context);
}

} // namespace paddock::features
