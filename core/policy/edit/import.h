#pragma once

#include "core/api/types/policy_proposals.h"
#include "core/base/sys/result.h"

#include <vector>

/// Turns the settings of other tools into a paddock.toml. It only reads: nothing that a file names is run.
namespace paddock::importer {

constexpr std::size_t largestSource = 1 << 20;

struct Request {
    std::string file; ///< Absolute.
    std::string project;
    std::string home;
    /// The user asked for the host folders that the file mounts or opens up. They are never writable.
    bool machineMounts = false;
};

using LeftOut = api::PolicyImport::LeftOut;

struct Imported {
    api::ImportFormat format = api::ImportFormat::Devcontainer;
    std::string blueprint; ///< The one that `text` defines, or empty.
    std::string text;      ///< A paddock.toml that Paddock accepts.
    std::vector<LeftOut> leftOut;
};

/// The files that could be imported for a project, the project's own first.
std::vector<std::string> findSources(const std::string& project, const std::string& home);

/// The format is told from the content. A value that cannot be used is left out, and is no error.
Result<Imported> importText(std::string_view bytes, const Request& request);
Result<Imported> importFile(const Request& request);

} // namespace paddock::importer
