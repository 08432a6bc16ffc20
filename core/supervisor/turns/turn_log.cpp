#include "core/supervisor/turns/turn_log.h"

#include "core/api/types/codec.h"
#include "core/base/sys/files.h"
#include "core/base/text/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::turns {
namespace {

constexpr std::size_t mostTurnsKept = 1000;

/// Empty if the file is missing or damaged.
template <typename T>
Result<std::optional<T>> readStored(const std::string& path)
{
    if (!sys::exists(path))
        return std::nullopt;
    const auto json = text::decodeJson(TRY(sys::readFile(path)));
    auto value = json ? api::decode<T>(*json) : fail(json.error());
    return value ? std::optional(std::move(*value)) : std::nullopt;
}

} // namespace

Result<Head> TurnLog::head() const
{
    if (auto stored = TRY(readStored<Head>(m_folder + "/head")))
        return std::move(*stored);
    const auto known = TRY(ids());
    return Head{known.empty() ? 0 : known.back()};
}

Result<> TurnLog::setHead(const Head& head) const
{
    return sys::replaceFile(m_folder + "/head", api::encodeText(head));
}

Result<> TurnLog::dropConversation(const Head& taken) const
{
    return TRY(head()) == taken ? setHead({taken.turn}) : Result<>();
}

Result<std::optional<StoredTurn>> TurnLog::read(std::int64_t id) const
{
    auto stored = TRY(readStored<StoredTurn>(pathOf(id)));
    if (stored && stored->version > StoredTurn().version)
        return fail(Error::Code::Unsupported,
                    pathOf(id) + " was written by a newer Paddock; update this one");
    return stored && stored->id == id && stored->parent < id ? stored : std::nullopt;
}

Result<std::optional<StoredTurn>> TurnLog::last() const
{
    return read(TRY(head()).turn);
}

Result<std::vector<StoredTurn>> TurnLog::all() const
{
    std::vector<StoredTurn> chain;
    for (auto next = TRY(last()); next; next = TRY(read(chain.back().parent)))
        chain.push_back(std::move(*next));
    std::ranges::reverse(chain);
    return chain;
}

Result<std::vector<std::int64_t>> TurnLog::ids() const
{
    std::vector<std::int64_t> found;
    if (!sys::exists(m_folder))
        return found;
    for (const auto& entry : TRY(sys::listFolder(TRY(sys::openFolder(m_folder)).get())))
        if (const std::int64_t id = std::strtoll(entry.name.c_str(), nullptr, 10);
            id > 0 && entry.name.ends_with(".json"))
            found.push_back(id);
    std::ranges::sort(found);
    return found;
}

Result<> TurnLog::save(const StoredTurn& turn) const
{
    return sys::replaceFile(pathOf(turn.id), api::encodeText(turn));
}

Result<> TurnLog::append(StoredTurn turn) const
{
    TRY(sys::makeFolders(m_folder));
    const auto known = TRY(ids());
    turn.id = known.empty() ? 1 : known.back() + 1;
    TRY(save(turn));
    TRY(setHead({turn.id}));
    for (std::size_t old = 0; old + mostTurnsKept <= known.size(); ++old)
        TRY(sys::removeTree(pathOf(known[old])));
    return {};
}

// A turn's file is only ever replaced, so the two logs can share it.
Result<> TurnLog::copyTo(const std::string& workspaceFolder) const
{
    const TurnLog copy(workspaceFolder);
    const auto known = TRY(ids());
    if (known.empty())
        return {};
    TRY(sys::makeFolders(copy.m_folder));
    for (const auto id : known)
        TRY(check(::link(pathOf(id).c_str(), copy.pathOf(id).c_str()), "copying a turn to", copy.m_folder));
    return copy.setHead(TRY(head()));
}

} // namespace paddock::turns
