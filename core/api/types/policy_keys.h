#pragma once

#include "core/api/types/values.h"

#include <span>

/// What there is to say about each key of paddock.toml. The parser, the JSON Schema, the reference page and
/// the window's form are all made from this.
namespace paddock::api {

struct PolicyChoice {
    const char* value;
    const char* title;
};

struct PolicyKey {
    /// The value's type, and how the form asks for it.
    enum class Kind {
        Text,
        Folder, ///< Text, with a chooser.
        File,
        Prose, ///< Text of several lines.
        Integer,
        Number,
        Choice,  ///< One of `choices`, or else of those that the daemon knows for the key.
        Switch,  ///< Yes, no, or left to the layers below.
        Tick,    ///< Yes, or left out.
        Ticks,   ///< Any of the choices.
        Lines,   ///< A list of texts, one a line.
        Words,   ///< A list of texts on one line.
        Numbers, ///< A list of integers on one line.
        Records, ///< A list of tables, each with `parts`.
        Pairs,   ///< A table with names of the user's choosing; `parts` are "name" and "value".
    };

    const char* name; ///< Such as "network.allow". For a part, its name in the table.
    Kind kind;
    const char* title;
    const char* description = ""; ///< For the schema and the reference.
    const char* help = "";        ///< For the form, where the title does not say it all.
    const char* sample = "";      ///< A value as it is typed in the form.
    const char* placeholder = ""; ///< In place of a sample. For Records and Pairs, what one is called.
    const char* examples = "";    ///< A JSON list of whole values.
    const char* fallback = "";    ///< The default, as on a command line.
    std::span<const PolicyChoice> choices;
    const PolicyKey* parts = nullptr;
    std::size_t partCount = 0;

    // For editors that check a file. The parser checks more.
    const char* pattern = "";
    std::optional<Range> range;
    int fewestItems = 0;
    int mostItems = 0; ///< 0 for any number.
    bool notEmpty = false;
    bool isRequired = false;

    bool isOrdered = false;         ///< The order of the records matters.
    const char* onlyForAction = ""; ///< A part that an HTTP rule has only with this action.
};

inline std::span<const PolicyKey> partsOf(const PolicyKey& key)
{
    return {key.parts, key.partCount};
}

/// One page of the form.
struct PolicySection {
    const char* title;
    const char* intro;
    std::span<const PolicyKey> keys;
};

/// A table that only holds other keys.
struct PolicyTable {
    const char* name;
    const char* description;
};

std::span<const PolicySection> policySections();
/// The keys that a blueprint has beside those.
PolicySection blueprintSection();
std::span<const PolicyTable> policyTables();

} // namespace paddock::api
