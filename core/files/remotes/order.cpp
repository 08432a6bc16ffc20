#include "core/files/remotes/order.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/command.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace paddock::remotes {
namespace {

constexpr std::size_t longestOrderWord = 300;
constexpr std::size_t mostExcluded = 100;

template <typename Number>
bool readWhole(std::string_view digits, Number& number)
{
    const char* const begin = std::to_address(digits.begin());
    const auto [end, error] = std::from_chars(begin, begin + digits.size(), number);
    return error == std::errc() && end == begin + digits.size();
}

bool isSimpleFilter(std::string_view filter)
{
    std::uint64_t number = 0;
    if (constexpr std::string_view trees = "tree:"; filter.starts_with(trees))
        return readWhole(filter.substr(trees.size()), number);
    if (constexpr std::string_view blobs = "blob:limit="; filter.starts_with(blobs)) {
        filter.remove_suffix(std::string_view("kmgKMG").contains(filter.back()) ? 1 : 0);
        return readWhole(filter.substr(blobs.size()), number);
    }
    return filter == "blob:none";
}

bool isKnownFilter(std::string_view filter)
{
    constexpr std::string_view combined = "combine:";
    if (!filter.starts_with(combined))
        return isSimpleFilter(filter);
    return std::ranges::all_of(text::split(filter.substr(combined.size()), '+'), isSimpleFilter);
}

bool isPlainRefName(std::string_view name)
{
    return !name.empty() && !name.starts_with('-') && std::ranges::all_of(name, [](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
               std::string_view("/._-+").contains(letter);
    });
}

bool takeWord(Order& order, std::string_view key, const std::string& value)
{
    if (key == "want" || key == "have" || key == "shallow") {
        (key == "want" ? order.wants : key == "have" ? order.haves : order.shallow).insert(value);
        return git::isObjectName(value);
    }
    if (key == "depth")
        return readWhole(value, order.depth);
    if (key == "since")
        return readWhole(value, order.since);
    if (key == "relative") {
        order.isDepthRelative = value == "true";
        return order.isDepthRelative || value == "false";
    }
    if (key == "exclude") {
        order.excluded.push_back(value);
        return isPlainRefName(value) && order.excluded.size() <= mostExcluded;
    }
    order.filter = value;
    return key == "filter" && isKnownFilter(value);
}

} // namespace

Result<Order> Order::from(std::span<const std::string> words)
{
    Order order;
    for (const std::string_view word : words) {
        const auto equals = word.find('=');
        if (word.size() > longestOrderWord || equals == std::string_view::npos ||
            !takeWord(order, word.substr(0, equals), std::string(word.substr(equals + 1))))
            return fail(Error::Code::Invalid, "a fetch through Paddock cannot have \"" +
                                                  text::visible(word.substr(0, 80)) + "\"; leave that out");
    }
    if (order.wants.empty())
        return fail(Error::Code::Invalid, "the fetch wants nothing");
    for (const auto* ids : {&order.wants, &order.haves, &order.shallow})
        if (std::ranges::any_of(*ids,
                                [&](const auto& id) { return id.size() != order.wants.begin()->size(); }))
            return fail(Error::Code::Invalid, "the repository and its remote use different hashes");
    return order;
}

} // namespace paddock::remotes
