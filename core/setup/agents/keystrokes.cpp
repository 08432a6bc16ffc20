#include "core/setup/agents/keystrokes.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace paddock::agents {
namespace {

/// The character that a key would be without kitty's protocol or xterm's modifyOtherKeys, or 0.
int plainKeyOf(std::string_view sequence)
{
    const bool isKitty = sequence.ends_with('u');
    if (!isKitty && !sequence.starts_with("27;"))
        return 0;
    std::array numbers{0, 1, 0};
    const auto parts = text::split(sequence, ';');
    for (std::size_t at = 0; at < std::min(parts.size(), numbers.size()); ++at)
        std::from_chars(parts[at].data(), parts[at].data() + parts[at].size(), numbers.at(at));
    const int key = isKitty ? numbers[0] : numbers[2];
    const bool withCtrl = ((std::max(numbers[1], 1) - 1) & 4) != 0;
    return withCtrl && key >= 'a' && key <= 'z' ? key - 'a' + 1 : key;
}

void press(Keystrokes& keys, int key)
{
    constexpr int ctrlC = 3;
    constexpr int ctrlU = 21;
    keys.any = true;
    keys.cancels = keys.cancels || key == ctrlC || key == '\x1b';
    keys.enters = keys.enters || key == '\r' || key == '\n';
    if (key == ctrlC || key == ctrlU || key == '\r' || key == '\n')
        keys.unentered = 0;
    else if (key == '\b' || key == '\x7f')
        keys.unentered -= std::min<std::size_t>(keys.unentered, 1);
    else if (key >= ' ' && (key < 0x80 || key >= 0xc0))
        ++keys.unentered;
}

} // namespace

Keystrokes readKeystrokes(std::string_view input, std::size_t unentered)
{
    Keystrokes keys{.unentered = unentered};
    bool inPaste = false;
    while (!input.empty()) {
        std::size_t length = 1;
        if (input.starts_with("\x1b[") || input.starts_with("\x1bO")) {
            const auto* const last =
                std::find_if(input.begin() + 2, input.end(), [](char byte) { return byte >= '@'; });
            length = std::min<std::size_t>(last - input.begin() + 1, input.size());
            const auto sequence = input.substr(2, length - 2);
            if (sequence == "200~" || sequence == "201~")
                inPaste = sequence == "200~";
            else if (sequence != "I" && sequence != "O" && !sequence.starts_with('<'))
                press(keys, plainKeyOf(sequence));
        } else if (input.size() > 1 && input[0] == '\x1b' && input[1] != '\x1b') {
            length = 2; // With Alt.
            press(keys, 0);
        } else {
            const int byte = static_cast<unsigned char>(input[0]);
            press(keys, inPaste ? std::max<int>(byte, ' ') : byte);
        }
        input.remove_prefix(length);
    }
    return keys;
}

} // namespace paddock::agents
