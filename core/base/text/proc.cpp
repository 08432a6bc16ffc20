#include "core/base/text/proc.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <charconv>

namespace paddock::text {

const std::string& bootId()
{
    static const std::string id = sys::readFile("/proc/sys/kernel/random/boot_id").value_or("");
    return id;
}

std::vector<int> statusNumbers(std::string_view status, const std::string& field)
{
    std::vector<int> numbers;
    const auto start = status.find('\n' + field + ':');
    if (start == std::string_view::npos)
        return numbers;
    status.remove_prefix(start + field.size() + 2);
    for (const auto& word : split(status.substr(0, status.find('\n')), '\t')) {
        int number = 0;
        const char* const last = word.data() + word.size();
        if (const auto [end, error] = std::from_chars(word.data(), last, number);
            error == std::errc() && end == last)
            numbers.push_back(number);
    }
    return numbers;
}

} // namespace paddock::text
