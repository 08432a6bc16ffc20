#include "core/policy/edit/jsonc.h"

#include "core/base/text/bytes.h"

#include "core/base/text/jsonc.h"
#include "core/base/text/shape.h"
#include <nlohmann/json.hpp>

namespace paddock::importer {

Result<Document> parseJsonc(std::string_view bytes)
{
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || bytes.contains('\0'))
        return fail(Error::Code::Invalid, "it is not UTF-8 text; save it as UTF-8");
    const std::string strict = text::asStrictJson(std::string(bytes));
    if (!text::checkJsonShape(strict))
        return fail(Error::Code::Limit, "it is nested more than 64 levels deep");
    try {
        return Document::parse(strict);
    } catch (const Document::exception& error) {
        const std::string_view what = error.what();
        const auto place = what.find("line ");
        const auto detail = what.substr(place == std::string_view::npos ? what.find(' ') + 1 : place, 200);
        return fail(Error::Code::Invalid, text::visible(detail));
    }
}

} // namespace paddock::importer
