#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

/// The entry points that libFuzzer drives, and through which the suite replays tests/fuzz/corpus.
namespace paddock::fuzz {

/// Takes any bytes, and says whether the parser understood them. It throws if an invariant is broken.
using Target = bool (*)(std::string_view bytes);
/// By the names of their folders in the corpus.
using Targets = std::map<std::string, Target>;

Targets messageTargets();
Targets networkTargets();
Targets settingsTargets();
Targets contentTargets();
Targets workerTargets();

inline Targets allTargets()
{
    Targets all;
    for (auto some :
         {messageTargets(), networkTargets(), settingsTargets(), contentTargets(), workerTargets()})
        all.merge(some);
    return all;
}

inline void require(bool holds, const char* invariant)
{
    if (!holds)
        throw std::logic_error(invariant);
}

/// For a target with several inputs: takes off what comes before the first `separator`, or all.
inline std::string_view takePart(std::string_view& bytes, char separator = '\n')
{
    const auto part = bytes.substr(0, bytes.find(separator));
    bytes.remove_prefix(part.size() + (part.size() < bytes.size() ? 1 : 0));
    return part;
}

/// Hands `bytes` over in pieces of `size`, as a socket might.
void inPieces(std::string_view bytes, std::size_t size, auto take)
{
    for (std::size_t at = 0; at < bytes.size(); at += size)
        take(bytes.substr(at, size));
}

/// Whether text holds nothing that a terminal would act on, so that an error with it can be shown.
bool isSafeToShow(std::string_view shown);

} // namespace paddock::fuzz
