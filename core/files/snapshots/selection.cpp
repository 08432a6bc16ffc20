#include "core/files/snapshots/selection.h"

#include "core/base/text/bytes.h"
#include "core/files/tree/root.h"

namespace paddock::snapshots {

Result<Selection> Selection::ofHome(const std::vector<std::string>& paths)
{
    Selection selection;
    for (const auto& path : paths) {
        if (!tree::isPlainPath(path))
            return fail(Error::Code::Invalid, text::visible(path) + " is not a path inside the home");
        selection.add(sys::joinPath(homeName, path));
    }
    return selection;
}

Selection::Reach Selection::reachOf(const std::string& path) const
{
    auto reach = Reach::None;
    for (const std::string_view chosen : m_paths) {
        const auto stem = chosen.substr(0, chosen.size() - 1);
        if (chosen.ends_with('*') ? path.starts_with(stem) && path.find('/', stem.size()) == std::string::npos
                                  : path == chosen)
            return Reach::Whole;
        if (tree::isBeneath(chosen, path))
            reach = Reach::Through;
    }
    return reach;
}

} // namespace paddock::snapshots
