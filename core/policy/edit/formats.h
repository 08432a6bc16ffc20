#pragma once

#include "core/policy/edit/draft.h"

/// One reader for each format. Every key of the document ends up in the draft, or among what it left out.
namespace paddock::importer {

constexpr std::string_view devcontainerBlueprint = "devcontainer";
constexpr std::string_view machineMountsAdvice =
    "a folder of the host is mounted only if you ask for that, with --host-mounts";

void readDevcontainer(const Document& document, const Request& request, Draft& draft);
void readSandboxRuntime(const Document& document, const Request& request, Draft& draft);
void readClaudeSettings(const Document& document, const Request& request, Draft& draft);

} // namespace paddock::importer
