#include "core/base/text/hidden.h"

#include "core/base/text/bytes.h"

#include <algorithm>

namespace paddock::text {

bool holdsHiddenCharacter(std::string_view bytes)
{
    for (char32_t previous = 0; !bytes.empty();) {
        if (bytes[0] >= ' ' && bytes[0] < 0x7f) {
            previous = static_cast<unsigned char>(bytes[0]);
            bytes.remove_prefix(1);
            continue;
        }
        const auto [value, length] = decodeUtf8(bytes);
        // Emoji and several scripts are spelled with joiners and variation selectors.
        const bool spelling = previous >= 0x80 && (value == 0x200c || value == 0x200d || value == 0xfe0f);
        if (length > 0 && value != '\t' && value != '\f' && !spelling && isHiddenCharacter(value))
            return true;
        previous = value;
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return false;
}

} // namespace paddock::text
