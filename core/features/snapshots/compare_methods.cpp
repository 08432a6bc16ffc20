#include "core/base/text/bytes.h"
#include "core/features/common/review_values.h"
#include "core/features/review/neighbours.h"
#include "core/files/snapshots/comparing.h"
#include "core/files/snapshots/snapshot_store.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

using snapshots::PointDiff;

/// These leave room for the envelope, and for base64, in a message of 16 MiB.
constexpr std::size_t largestComparison = 15 << 20;
constexpr std::size_t largestComparedPatch = 11 << 20;

struct NamedPoint {
    std::string id;
    std::string at;
};

/// "POINT", or "SANDBOX:POINT" for another sandbox's.
Result<NamedPoint> pointOf(const Context& context, const rpc::Call& call, const char* key,
                           std::string_view fallback)
{
    const auto written = TRY(call.params().text(key, std::string(fallback)));
    const auto colon = written.find(':');
    if (colon == std::string::npos)
        return NamedPoint{TRY(context.sandboxOf(call))->record.id, written};
    const auto other = TRY(context.registry.find(written.substr(0, colon)));
    return NamedPoint{other->record.id, colon + 1 == written.size() ? std::string(snapshots::nowPoint)
                                                                    : written.substr(colon + 1)};
}

Result<> answerFromPoints(Context& context, const rpc::Call& call,
                          std::function<Result<Json>(PointDiff&)> read)
{
    const auto from = TRY(pointOf(context, call, "from", snapshots::startPoint));
    const auto to = TRY(pointOf(context, call, "to", snapshots::nowPoint));
    auto& services = context.services;
    services.workers.run(
        [&services, from, to, read = std::move(read)]() -> Result<std::string> {
            auto earlier = TRY(services.workspaces.open(from.id));
            auto later = TRY(services.workspaces.open(to.id));
            auto points = TRY(PointDiff::between({std::move(earlier), from.at}, {std::move(later), to.at},
                                                 services.lockedFiles));
            auto encoded = text::encodeJson(TRY(read(points)));
            if (encoded.size() > largestComparison)
                return fail(Error::Code::Limit,
                            "the difference is too large to show; choose points that are closer");
            return encoded;
        },
        [call](const Result<std::string>& answer) {
            if (answer)
                call.replyEncoded(*answer);
            else
                call.fail(answer.error());
        });
    return {};
}

Result<Json> changesBetween(PointDiff& points)
{
    Json changes = Json::array();
    for (const auto& change : TRY(points.changes()))
        changes.push_back(changeJson(change));
    return Json{{"changes", std::move(changes)}};
}

Result<Json> patchBetween(PointDiff& points)
{
    const auto patch = TRY(points.patch());
    if (patch.size() > largestComparedPatch)
        return fail(Error::Code::Limit, "the patch is larger than 11 MB; list the changes instead");
    return Json{{"patch", text::toBase64(patch)}};
}

} // namespace

void addCompareMethods(rpc::Router& router, Context& context)
{
    router.add("compare.changes", "sandbox from to",
               [&](const rpc::Call& call) { return answerFromPoints(context, call, changesBetween); });
    router.add("compare.patch", "sandbox from to",
               [&](const rpc::Call& call) { return answerFromPoints(context, call, patchBetween); });
    router.add("compare.file", "sandbox from to path", [&](const rpc::Call& call) -> Result<> {
        const auto path = TRY(call.params().text("path"));
        return answerFromPoints(context, call, [path](PointDiff& points) -> Result<Json> {
            return changeJson(TRY(points.file(path)));
        });
    });
    router.add("compare.content", "sandbox from to path", [&](const rpc::Call& call) -> Result<> {
        const auto path = TRY(call.params().text("path"));
        return answerFromPoints(context, call, [path](PointDiff& points) -> Result<Json> {
            const auto content = TRY(points.laterContent(path));
            return Json{{"data", text::toBase64(content)}};
        });
    });
}

} // namespace paddock::features
