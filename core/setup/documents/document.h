#pragma once

#include "core/base/text/json.h"

#include <map>
#include <optional>

/// Agents' settings files, in JSON or TOML, as one kind of value.
namespace paddock::agents {

enum class Format { Json, Toml };
/// By the end of the file's name.
std::optional<Format> formatOf(std::string_view path);

constexpr std::size_t largestDocument = 16 << 20;

/// Always an object. JSON may have comments and trailing commas. A sandbox's goes to the worker.
Result<Json> parseDocument(std::string_view content, const std::string& path);
std::string writeDocument(const Json& document, const std::string& path);

/// Values by their placeholders, such as "{project}".
using Placeholders = std::map<std::string, std::string>;
/// What is put in is not searched again.
std::string filledIn(std::string_view pattern, const Placeholders& values);
/// The same for every key and string.
Json filledInDocument(const Json& pattern, const Placeholders& values);

enum class Lists { Replace, Extend };
/// Puts `top` over `document`, table by table.
void overlay(Json& document, const Json& top, Lists lists);
/// Brings the changes from `before` to `after` into `document`, except where it has changed by itself.
void followChanges(Json& document, const Json& before, const Json& after);

} // namespace paddock::agents
