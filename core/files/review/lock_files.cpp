#include "core/files/review/lock_files.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/git/package_jobs.h"
#include "core/files/review/answer_cache.h"

#include <algorithm>

namespace paddock::review {
namespace {

std::optional<locks::Format> lockFormatOf(const std::string& path)
{
    using enum locks::Format;
    static const std::map<std::string, locks::Format> formats{{"package-lock.json", Npm},
                                                              {"npm-shrinkwrap.json", Npm},
                                                              {"pnpm-lock.yaml", Pnpm},
                                                              {"yarn.lock", Yarn},
                                                              {"uv.lock", Uv},
                                                              {"Cargo.lock", Cargo},
                                                              {"go.mod", GoMod},
                                                              {"go.sum", GoSum},
                                                              {"go.work.sum", GoSum}};
    const auto known = formats.find(sys::baseName(path));
    return known == formats.end() ? std::nullopt : std::optional(known->second);
}

Result<std::shared_ptr<const locks::Summary>> compareLockSides(Trees& trees, locks::Format format,
                                                               const Version& before, const Version& after)
{
    static AnswerCache<locks::Summary> cache;
    if (before.isLink() || after.isLink())
        return fail(Error::Code::Invalid, "it is a link");
    if (std::max(before.size, after.size) > largestCompared)
        return fail(Error::Code::Limit, "it is larger than " + text::showSize(largestCompared));
    auto key = std::to_string(static_cast<int>(format));
    for (const Version* side : {&before, &after})
        key += ' ' + (side->isFile() ? TRY(trees.contents.hash(*side)) : "");
    if (auto known = cache.find(key))
        return known;
    // A worker of its own, so that a file which brings a parser down costs only its summary.
    jobs::CompareLocks job{format};
    job.before = TRY(trees.contents.read(before));
    job.after = TRY(trees.contents.read(after));
    auto summary = confined::Worker().ask(job);
    if (!summary)
        return fail(summary.error().code() == Error::Code::Cancelled ? Error::Code::Cancelled
                                                                     : Error::Code::Invalid,
                    summary.error().message());
    const auto bytes =
        codec::encode(*summary).size() + summary->packages.size() * sizeof(locks::PackageChange);
    return cache.keep(key, std::move(*summary), bytes);
}

} // namespace

std::shared_ptr<const locks::Summary> lockSummaryOf(Trees& trees, const Row& row)
{
    // A rename to or from another name makes or ends a lock file.
    const auto older = lockFormatOf(row.source());
    const auto newer = lockFormatOf(row.path);
    const auto format = newer ? newer : older;
    if (!format || !row.members.empty() || (!row.before.hasContent() && !row.after.hasContent()))
        return nullptr;
    auto summary = compareLockSides(trees, *format, older == format ? row.before : Version(),
                                    newer ? row.after : Version());
    if (summary)
        return *summary;
    const auto problem = summary.error().message();
    trees.orEmpty(std::move(summary));
    return std::make_shared<const locks::Summary>(locks::Summary{*format, problem});
}

} // namespace paddock::review
