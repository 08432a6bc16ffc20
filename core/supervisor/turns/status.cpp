#include "core/supervisor/turns/status.h"

#include "core/supervisor/turns/boundaries.h"
#include "core/supervisor/turns/texts.h"

namespace paddock::turns {
namespace {

using supervisor::TaskStatus;

struct Standing {
    Head head;
    std::optional<StoredTurn> last;
};

Result<Standing> readStanding(supervisor::Files& files, const std::string& id)
{
    const TurnLog log(TRY(files.workspace())->folder);
    Standing standing{TRY(log.head()), TRY(log.last())};
    // A fork may have been made in the middle of a turn.
    if (standing.last && standing.last->isOpen() && standing.last->sandbox != id) {
        TRY(storeEnd(files, {.sandbox = id, .time = {text::nowMs()}}));
        standing.last = TRY(log.last());
    }
    return standing;
}

} // namespace

void setActivity(TaskStatus& task, api::Activity activity, std::int64_t time)
{
    if (std::exchange(task.activity, activity) != activity || task.since == 0)
        task.since = time;
}

void noteBeginning(supervisor::Sandbox& sandbox, const std::string& prompt, std::int64_t time)
{
    sandbox.changeTask([&](TaskStatus& task) {
        task.activity = api::Activity::Working;
        task.since = time;
        task.inTurn = true;
        task.tokensBeforeTurn = task.tokens;
        task.lastWords.clear();
        if (++task.turns == 1)
            task.firstPrompt = titleFrom(prompt);
    });
}

std::int64_t tokensOfTurn(const TaskStatus& task)
{
    return task.inTurn ? task.tokens - task.tokensBeforeTurn : 0;
}

void followLog(supervisor::Services& services, const supervisor::SandboxPtr& sandbox,
               const std::function<void()>& done)
{
    const auto take = [&services, sandbox, done](const Result<Standing>& standing) {
        if (!standing)
            return done();
        const auto& last = standing->last;
        const auto& conversation = standing->head.conversation;
        sandbox->changeTask([&](TaskStatus& task) {
            task.turns = last ? last->turn.number : 0;
            if (!conversation)
                return;
            task.lastWords = last ? startOf(text::trim(last->turn.reply), longestLastWords) : "";
            setActivity(task, api::Activity::Idle, text::nowMs());
        });
        if (conversation) {
            sandbox->setConversation(*conversation);
            // The log has the only copy until the database has one.
            services.commitSynced({}, [sandbox, taken = standing->head](const Result<>& synced) {
                if (synced)
                    sandbox->withFilesAsTheyAre([taken](supervisor::Files& files) {
                        if (const auto workspace = files.workspace())
                            ignore(TurnLog((*workspace)->folder).dropConversation(taken));
                    });
            });
        }
        done();
    };
    sandbox->withFilesAsTheyAre(
        [id = sandbox->id()](supervisor::Files& files) { return readStanding(files, id); }, take);
}

} // namespace paddock::turns
