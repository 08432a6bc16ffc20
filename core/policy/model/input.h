#pragma once

#include "core/base/sys/result.h"
#include "core/policy/model/origin.h"

#include <vector>

namespace paddock::policy {

/// A value as it was written, before anything knows what it means.
struct Input {
    enum class Type { String, Integer, Number, Boolean, List, Table, Date };

    Type type = Type::String;
    std::string name; ///< Its key, if it is in a table.
    int line = 0;
    std::string text;
    double number = 0; ///< Of an Integer or a Number.
    bool flag = false;
    std::vector<Input> children; ///< In the order they were written.

    const Input* child(std::string_view childName) const;
};

/// "a string in quotes", "true or false".
std::string_view describe(Input::Type type);

/// TOML as a table. `origin` names the file for an error, which is Code::Invalid or Code::Limit.
Result<Input> readToml(std::string_view text, Origin origin);

} // namespace paddock::policy
