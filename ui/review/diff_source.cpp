#include "ui/review/diff_source.h"

#include "core/api/types/review.h"
#include "ui/client/api.h"
#include "ui/kit/background.h"
#include "ui/kit/wording.h"
#include "ui/review/image_pair.h"
#include "ui/viewers/diff_document.h"

#include <map>

namespace paddock::ui {
namespace {

/// The whole files that a reading takes.
enum class Whole { Old, New, Unexported };

struct Fetched {
    FileDiff diff;
    std::vector<api::Hunk> hunks;
    std::map<Whole, std::string> contents;
};

FileDiff prepared(const Fetched& fetched)
{
    FileDiff diff = fetched.diff;
    const auto& contents = fetched.contents;
    const auto fresh = contents.find(Whole::New);
    const bool isWhole = fresh != contents.end() && std::ssize(fresh->second) == diff.change.newSize;
    if (const auto unexported = contents.find(Whole::Unexported);
        unexported != contents.end() && (!isWhole || unexported->second != fresh->second))
        diff.unexportedVersion.clear();
    for (const Whole side : {Whole::Old, Whole::New}) {
        if (!diff.change.isImage() || !contents.contains(side))
            continue;
        const auto image = ImagePair::decode(contents.at(side));
        if (!image) {
            diff.error = QString::fromStdString(image.error().message());
            return diff;
        }
        (side == Whole::Old ? diff.before : diff.after) = *image;
    }
    const bool hasLines = isWhole && !fetched.hunks.empty();
    diff.document = std::make_shared<DiffDocument>(DiffDocument::make(
        diff.change.path, fetched.hunks, hasLines ? std::optional(wireOf(fresh->second)) : std::nullopt));
    return diff;
}

/// A file that cannot be had is left out: the diff is whole without it.
void fetchWholes(const DiffSource& source, const std::shared_ptr<Fetched>& fetched, QList<Whole> wanted,
                 QObject* context, const DiffSource::Done& done)
{
    if (wanted.isEmpty())
        return inBackground(context, [fetched] { return prepared(*fetched); }, done);
    const Whole whole = wanted.takeFirst();
    const auto take = [=](Result<api::FileContent> reply) {
        if (reply)
            fetched->contents[whole] = std::move(reply->data.data);
        else if (whole == Whole::Unexported)
            fetched->diff.unexportedVersion.clear();
        fetchWholes(source, fetched, wanted, context, done);
    };
    const Change& change = fetched->diff.change;
    const auto& [sandbox, from, to] = source.points;
    if (source.isReview || whole == Whole::Unexported)
        source.client->call(api::ReviewContent{sandbox, source.work, bytesOf(change.path),
                                               whole == Whole::Old ? api::Side::Old : api::Side::New,
                                               bytesOf(fetched->diff.unexportedVersion)},
                            context, take);
    else if (whole == Whole::New)
        source.client->call(api::CompareContent{source.points, bytesOf(change.path)}, context, take);
    else
        source.client->call(
            api::CompareContent{{sandbox, to, from},
                                bytesOf(change.oldPath.isEmpty() ? change.path : change.oldPath)},
            context, take);
}

} // namespace

void DiffSource::readHunks(const QString& path, QObject* context,
                           std::function<void(Result<api::Change>)> done) const
{
    if (isReview)
        client->call(api::ReviewFile{points.sandbox, work, bytesOf(path)}, context, std::move(done));
    else
        client->call(api::CompareFile{points, bytesOf(path)}, context, std::move(done));
}

void DiffSource::read(const Change& asked, bool withPictures, QObject* context, Done done) const
{
    readHunks(asked.path, context, [=, source = *this, done = std::move(done)](Result<api::Change> reply) {
        if (!reply)
            return done({.asked = asked, .error = sentence(reply.error())});
        Change change = Change::from(*reply);
        const Change* open = source.isReview     ? &change
                             : source.unexported ? source.unexported->find(asked.path)
                                                 : nullptr;
        const bool exists = !change.newMode.isEmpty();
        const bool isImage = withPictures && change.isImage();
        const bool isAlike = open && open->newMode == change.newMode && open->newSize == change.newSize;
        const bool mustCompare = !source.isReview && isAlike && exists;
        QList<Whole> wanted;
        if (isImage && !change.oldMode.isEmpty())
            wanted << Whole::Old;
        if (exists && (isImage || (!change.hunks.isEmpty() && (mustCompare || !change.oldMode.isEmpty()))))
            wanted << Whole::New;
        if (mustCompare)
            wanted << Whole::Unexported;
        const QString version = isAlike ? open->version : QString();
        if (!source.isReview)
            change.version = asked.version;
        const auto fetched = std::make_shared<Fetched>(Fetched{
            {.asked = asked, .change = change, .unexportedVersion = version}, std::move(reply->hunks)});
        fetchWholes(source, fetched, wanted, context, done);
    });
}

} // namespace paddock::ui
