#include "core/api/types/compare.h"
#include "core/features/common/review_values.h"
#include "core/features/snapshots/methods.h"
#include "core/files/snapshots/comparing.h"
#include "core/files/snapshots/snapshot_store.h"
#include "core/supervisor/turns/turn_log.h"

namespace paddock::features {
namespace {

using snapshots::PointDiff;

/// These leave room for the envelope, and for base64, in a message of 16 MiB.
constexpr std::size_t largestComparison = 15 << 20;
constexpr std::size_t largestComparedPatch = 11 << 20;

struct NamedPoint {
    supervisor::SandboxPtr sandbox;
    std::string at;
};

/// "POINT", or "SANDBOX:POINT" for another sandbox's.
Result<NamedPoint> pointOf(const Context& context, const std::string& sandbox, const std::string& written)
{
    const auto colon = written.find(':');
    if (colon == std::string::npos) {
        const auto own = TRY(context.registry.find(sandbox));
        return NamedPoint{own, written};
    }
    const auto other = TRY(context.registry.find(written.substr(0, colon)));
    return NamedPoint{other, colon + 1 == written.size() ? std::string(snapshots::nowPoint)
                                                         : written.substr(colon + 1)};
}

/// When the turn ended that has this point as its end. For any other point, the whole record counts.
std::int64_t timeOfPoint(const workspace::Workspace& workspace, const std::string& point)
{
    if (point != snapshots::nowPoint)
        for (const auto& stored :
             turns::TurnLog(workspace.folder).all().value_or(std::vector<turns::StoredTurn>()))
            if (stored.turn.to == point)
                return stored.turn.ended.ms;
    return INT64_MAX;
}

/// `read` gives the encoded reply.
Result<> answerFromPoints(Context& context, const rpc::Call& call, const api::Points& named,
                          std::function<Result<std::string>(PointDiff&, turns::DependencyWords&)> read)
{
    const auto from = TRY(pointOf(context, named.sandbox, named.from));
    const auto to = TRY(pointOf(context, named.sandbox, named.to));
    auto& services = context.services;
    const auto compare = [&services, fromId = from.sandbox->id(), toId = to.sandbox->id(), fromAt = from.at,
                          toAt = to.at, read = std::move(read)]() -> Result<std::string> {
        auto earlier = TRY(services.workspaces.open(fromId));
        auto later = TRY(services.workspaces.open(toId));
        turns::DependencyWords words(services, toId, std::bind_front(timeOfPoint, later, toAt));
        auto points = TRY(
            PointDiff::between({std::move(earlier), fromAt}, {std::move(later), toAt}, services.lockedFiles));
        auto encoded = TRY(read(points, words));
        if (encoded.size() > largestComparison)
            return fail(Error::Code::Limit,
                        "the difference is too large to show; choose points that are closer");
        return encoded;
    };
    const auto reply = [call](const Result<std::string>& answer) {
        if (answer)
            call.replyEncoded(*answer);
        else
            call.fail(answer.error());
    };
    const auto compareIfReady = [=, &services](const Result<>& ready) {
        if (ready)
            services.workers.run(compare, reply);
        else
            call.fail(ready.error());
    };
    from.sandbox->afterEdits([=] {
        to.sandbox->withFiles(
            [](supervisor::Files& files) -> Result<> {
                return files.gitWork.keepOrigins(*TRY(files.workspace()));
            },
            compareIfReady);
    });
    return {};
}

Result<> compareChanges(Context& context, const rpc::CallOf<api::CompareChanges>& call)
{
    return answerFromPoints(context, call, call->points,
                            [](PointDiff& points, turns::DependencyWords& words) -> Result<std::string> {
                                api::CompareChanges::Reply reply;
                                for (auto& change : TRY(points.changes()))
                                    reply.changes.push_back(changeOf(std::move(change), words));
                                return api::encodeText(reply);
                            });
}

Result<> comparePatch(Context& context, const rpc::CallOf<api::ComparePatch>& call)
{
    return answerFromPoints(context, call, call->points,
                            [](PointDiff& points, turns::DependencyWords& /*words*/) -> Result<std::string> {
                                api::ComparePatch::Reply reply;
                                reply.patch.data = TRY(points.patch());
                                if (reply.patch.data.size() > largestComparedPatch)
                                    return fail(Error::Code::Limit,
                                                "the patch is larger than 11 MB; list the changes instead");
                                return api::encodeText(reply);
                            });
}

Result<> compareFile(Context& context, const rpc::CallOf<api::CompareFile>& call)
{
    return answerFromPoints(
        context, call, call->points,
        [path = call->path](PointDiff& points, turns::DependencyWords& words) -> Result<std::string> {
            return api::encodeText(changeOf(TRY(points.file(path)), words));
        });
}

Result<> compareContent(Context& context, const rpc::CallOf<api::CompareContent>& call)
{
    return answerFromPoints(
        context, call, call->points,
        [path = call->path](PointDiff& points, turns::DependencyWords& /*words*/) -> Result<std::string> {
            api::FileContent content;
            content.data.data = TRY(points.laterContent(path));
            return api::encodeText(content);
        });
}

} // namespace

void addCompareMethods(rpc::Router& router, Context& context)
{
    router.add(compareChanges, context);
    router.add(comparePatch, context);
    router.add(compareFile, context);
    router.add(compareContent, context);
}

} // namespace paddock::features
