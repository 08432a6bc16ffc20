#include "core/base/resources/resources.h"

#include <cstdlib>

namespace paddock::resources {
namespace {

const std::vector<File>& allFiles()
{
    using namespace std::string_view_literals;
    static const std::vector<File> files{
#include "table.inc"
    };
    return files;
}

} // namespace

std::string_view get(std::string_view name)
{
    for (const auto& file : allFiles())
        if (file.name == name)
            return file.content;
    std::abort();
}

std::vector<File> under(std::string_view prefix)
{
    std::vector<File> found;
    for (const auto& file : allFiles())
        if (file.name.starts_with(prefix))
            found.push_back(file);
    return found;
}

} // namespace paddock::resources
