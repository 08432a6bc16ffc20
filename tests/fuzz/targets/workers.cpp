#include "tests/fuzz/targets/targets.h"

#include "core/base/confined/picture.h"
#include "core/files/package_parsers/parsers.h"
#include "core/files/parsers/parsers.h"
#include "core/setup/parsers/parsers.h"

namespace paddock::fuzz {
namespace {

const confined::Handlers& workersHandlers()
{
    static const auto all = [] {
        auto handlers = parsers::fileHandlers();
        handlers.merge(parsers::settingsHandlers());
        handlers.merge(parsers::packageHandlers());
        return handlers;
    }();
    return all;
}

/// Does with a reply what its caller does.
template <typename Job>
void useReply(const Job& /*job*/, const typename Job::Reply& /*reply*/)
{}

void useReply(const jobs::Compare& job, const jobs::Compare::Reply& reply)
{
    require(diff::apply(job.before, reply.hunks) == job.after, "hunks that are believed hide no change");
    for (auto some = reply.hunks; !some.empty(); some.resize(some.size() / 2))
        diff::apply(job.before, some);
}

void useReply(const jobs::DecodePicture& /*job*/, const jobs::DecodePicture::Reply& reply)
{
    require(!reply || reply->pixels.size() / 4 / reply->width == reply->height, "each pixel is there");
}

/// `noise` is a reply by itself, and pairs of a distance and a byte with which the true one is damaged.
template <typename Job>
bool tryReplies(const Job& job, std::string reply, std::string_view noise)
{
    const auto honest = confined::readReply(job, reply);
    require(honest || honest.error().message().starts_with("failed"), "a true answer is believed");
    for (std::size_t at = 0, place = 0; at + 1 < noise.size(); at += 2)
        reply[(place += static_cast<unsigned char>(noise[at])) % reply.size()] = noise[at + 1];
    for (const std::string_view bytes : {std::string_view(reply), noise}) {
        if (const auto believed = confined::readReply(job, bytes))
            useReply(job, *believed);
        else
            require(isSafeToShow(believed.error().message()), "a worker's complaint can be shown");
    }
    return honest.has_value();
}

template <typename Job>
bool tryJob(const Job& job, std::string_view noise)
{
    return tryReplies(job, confined::answer(workersHandlers(), confined::requestFor(job)), noise);
}

/// Three texts and the noise, with the byte 1 between them.
bool fuzzWorker(std::string_view bytes)
{
    using namespace jobs;
    const std::string a(takePart(bytes, '\1'));
    const std::string b(takePart(bytes, '\1'));
    const std::string c(takePart(bytes, '\1'));
    const auto tryAll = [&](const auto&... job) { return (int{tryJob(job, bytes)} & ...) == 1; };
    const std::vector<Token> tokens{{"key-", 3}};
    const std::vector<std::string> keys{"*key", "auth/*"};

    bool understood =
        tryAll(Compare{a, b, tokens}, ScanPatches{a, tokens}, Merge{a, b, c, "ours", "theirs"},
               Merge{a, b, c, "", "", diff::Favour::Ours}, Merge{a, b, c, "", "", diff::Favour::Theirs},
               MergeClosely{a, b, c}, EncodeBinary{a, b + '\0'}, Without{a, b, c},
               TakesBack{a, b, b, b, c, a}, HasSameEdits{a, b, c}, PackageScript{a, b}, MatchRules{a, b},
               IgnoresAll{a}, FirstCommit{a}, ListIndex{a}, ListCommits{a}, NamesRemote{a, b}, ReadPiece{a},
               ListPaths{a}, ReadGitFiles{a}, IsJsonObject{a});
    for (const std::string path : {"/a.json", "/a.toml", "/.env", "/a.md"})
        understood &= tryAll(SyncSettings{path, a, R"({"a":1})", R"({"a":2})", R"({"b":[1]})"},
                             FindRefused{path, a, keys}, TakeLogin{{path, keys}, a},
                             PutLogin{{path, keys}, a, b}, OverlayLogin{{path, keys}, b, a});
    const Result<DecodePicture::Reply> picture = DecodePicture::Picture{2, 1, "12345678"};
    return tryReplies(DecodePicture(), codec::encode(picture), bytes) && understood;
}

/// Two files and the noise, with the byte 1 between them.
bool fuzzPackages(std::string_view bytes)
{
    const std::string before(takePart(bytes, '\1'));
    const std::string after(takePart(bytes, '\1'));
    bool understood = false;
    using enum locks::Format;
    for (const auto format : {Npm, Pnpm, Yarn, Uv, Cargo, GoMod, GoSum}) {
        const jobs::CompareLocks job{format, before, after};
        tryJob(job, bytes);
        const auto same = parsers::compareLocks({format, after, after}).value();
        require(same.packages.empty() && same.unexplainedLines == 0,
                "a lock file does not differ from itself");
        understood = understood || !parsers::compareLocks(job).value().packages.empty();
    }
    for (const char* file : {"package.json", "cargo.toml", "pyproject.toml", ".yarnrc.yml", ".npmrc", ""})
        tryJob(jobs::ReadInstallSteps{file, after}, bytes);
    return understood;
}

bool fuzzDiff(std::string_view bytes)
{
    const std::string before(takePart(bytes, '\0'));
    const std::string after(takePart(bytes, '\0'));
    const std::string rest(bytes);
    const auto hunks = parsers::hunksBetween(before, after).value();
    require(diff::apply(before, hunks) == after, "all hunks together make the new file");
    const auto merged = parsers::merge({before, before, after}).value();
    require(merged.clean && merged.content == after, "a change on one side merges cleanly");
    require(parsers::without({after, before, after}).value() == before, "a change can be taken out again");
    require(!parsers::takesBack({before, after, after, after, after, rest}).value(),
            "an unchanged file takes nothing back");
    require(parsers::takesBack({before, after, after, after, rest, before}).has_value(),
            "any text is judged");
    return !hunks.empty() && parsers::merge({before, std::string(takePart(bytes, '\0')), after}).has_value();
}

} // namespace

Targets workerTargets()
{
    return {{"worker", fuzzWorker}, {"packages", fuzzPackages}, {"diff", fuzzDiff}};
}

} // namespace paddock::fuzz
