#include "core/policy/model/origin.h"

#include "core/base/text/bytes.h"

namespace paddock::policy {

std::string_view nameOf(Layer layer)
{
    switch (layer) {
    case Layer::Global:
        return "global";
    case Layer::Repository:
        return "repository";
    case Layer::Project:
        return "project";
    case Layer::CommandLine:
        return "command-line";
    case Layer::Defaults:
        break;
    }
    return "default";
}

std::string Origin::words() const
{
    if (line == 0)
        return place();
    return (layer == Layer::Repository ? "paddock.toml" : std::string(nameOf(layer)) + " settings") +
           " line " + std::to_string(line);
}

std::string Origin::place() const
{
    if (file.empty())
        return std::string(nameOf(layer));
    return text::visible(file) + (line > 0 ? ":" + std::to_string(line) : "");
}

} // namespace paddock::policy
