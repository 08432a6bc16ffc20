#include "tests/fuzz/targets/targets.h"

#include "core/base/sys/files.h"
#include "core/base/terminal/outer_terminal.h"
#include "core/base/terminal/screen.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/files/git/index.h"
#include "core/files/git/patterns.h"
#include "core/files/secret_scan/containers.h"
#include "core/files/secret_scan/finder.h"
#include "core/files/workspace/manifest.h"
#include "core/record/audit/frames.h"

#include "core/base/text/urls.h"
#include <algorithm>
#include <sys/mman.h>

namespace paddock::fuzz {
namespace {

bool fuzzText(std::string_view bytes)
{
    require(text::fromWire(text::toWire(bytes)) == bytes, "any bytes survive the wire");
    require(text::fromBase64(text::toBase64(bytes)) == bytes, "any bytes survive base64");
    require(isSafeToShow(text::visible(bytes)) && isSafeToShow(text::showCommand(text::split(bytes, ' '))),
            "any bytes can be made safe to show");
    text::fromWire(bytes);
    text::fromBase64(bytes);
    const auto duration = text::parseDuration(bytes);
    require(!duration || duration->count() >= 0, "a duration does not wrap around");
    return text::parseSize(bytes).has_value() || duration.has_value();
}

/// A NUL in the input stands for a resize, to a size that the next byte gives.
bool fuzzTerminal(std::string_view bytes)
{
    terminal::OuterTerminal host(5, 12);
    terminal::OuterTerminal second(5, 12);
    terminal::Screen client(5, 12);
    bool filtered = false;
    while (!bytes.empty()) {
        const auto part = takePart(bytes, '\0');
        const std::string output = host.feed(part).output;
        const auto again = second.feed(output);
        require(again.output == output && again.replies.empty(),
                "what has passed holds nothing to take out or to answer");
        require(!output.contains("\x1b]52;"), "nothing reaches the clipboard");
        filtered = filtered || output != part;
        client.write(output);
        if (!bytes.empty()) {
            const auto size = static_cast<unsigned char>(bytes.front());
            host.resize(size / 32, size % 32);
            client.resize(host.rows(), host.cols());
            bytes.remove_prefix(1);
        }
        require(client.cursor().row < client.rows() && client.cursor().col < client.cols(),
                "the cursor is on the screen");
    }
    const std::string repaint = host.repaint();
    require(client.repaint() == repaint, "a client that follows the output shows the same");
    const auto repainted = terminal::OuterTerminal(host.rows(), host.cols()).feed(repaint);
    require(repainted.replies.empty() && !repaint.contains("\x1b]52;"), "a repaint only draws");
    return filtered;
}

bool fuzzGit(std::string_view bytes)
{
    if (const auto index = git::Index::parse(bytes)) {
        const auto again = git::Index::parse(index->serialise());
        require(again && std::ranges::equal(index->entries, again->entries, {}, &git::Index::Entry::path,
                                            &git::Index::Entry::path),
                "an index keeps its paths");
        return true;
    }
    text::withoutUrlCredentials(bytes);
    const auto path = takePart(bytes);
    git::isDotGit(path);
    git::Patterns patterns;
    patterns.addFile(bytes);
    return patterns.covers(path, false);
}

bool fuzzKeys(std::string_view bytes)
{
    secret_scan::isBinaryKey(bytes);
    for (const auto reading : {secret_scan::Reading::Text, secret_scan::Reading::Settings})
        for (const auto& span : secret_scan::findSecrets(bytes, reading))
            require(span.at + span.size <= bytes.size(), "a secret lies within its text");
    for (const auto cut : {secret_scan::Cut::Value, secret_scan::Cut::Line})
        require(secret_scan::withoutSecrets(bytes, cut).value_or("").size() <= bytes.size(),
                "cutting adds nothing");
    return !secret_scan::findSecrets(bytes, secret_scan::Reading::Settings).empty();
}

bool fuzzContainers(std::string_view bytes)
{
    std::size_t unpacked = 0;
    for (const auto& member : secret_scan::membersOf("file.gz", bytes))
        unpacked += member.content.size();
    require(unpacked <= secret_scan::mostUnpacked, "unpacking has a bound");
    require(secret_scan::textOfDatabase(bytes).size() <= 16 * bytes.size() + (1 << 20),
            "so has a database's text");
    return unpacked > 0 || secret_scan::isDatabase(bytes);
}

/// What Paddock stored itself, and a power cut may have damaged.
bool fuzzStored(std::string_view bytes)
{
    const auto frames = audit::readFrames(bytes);
    std::string again;
    for (const auto& frame : frames)
        audit::appendFrame(again, frame);
    require(audit::readFrames(again).size() == frames.size(), "frames survive being stored");

    const sys::UniqueFd file(::memfd_create("manifest", MFD_CLOEXEC));
    require(sys::writeAll(file.get(), bytes).has_value(), "there is memory");
    return workspace::Manifest::load(sys::fdPath(file.get())).has_value() || !frames.empty();
}

} // namespace

bool isSafeToShow(std::string_view shown)
{
    while (!shown.empty()) {
        const auto [value, length] = text::decodeUtf8(shown);
        if (length == 0 || text::isHiddenCharacter(value))
            return false;
        shown.remove_prefix(length);
    }
    return true;
}

Targets contentTargets()
{
    return {{"text", fuzzText}, {"terminal", fuzzTerminal}, {"git", fuzzGit},

            {"keys", fuzzKeys}, {"stored", fuzzStored},     {"containers", fuzzContainers}};
}

} // namespace paddock::fuzz
