#pragma once

#include "core/files/workspace/file_filter.h"

/// Files that git keeps encrypted and a filter such as git-crypt decrypts in the checkout.
namespace paddock::workspace {

/// Whether the user's policy hands a sandbox git-crypt's key for the repository at this path in the project.
bool revealsGitCryptKey(const Hiding& hiding, const std::string& gitFolder);

/// Whether the repository's settings name a filter that decrypts. Quick.
bool decryptsFiles(const git::Folders& folders);

/// Those of the regular files `paths` that are decrypted outside the sandbox and not revealed, each with the
/// ciphertext that git has staged for it. One that git does not track has none.
using Ciphertexts = std::map<std::string, std::optional<std::string>>;
Result<Ciphertexts> ciphertextsOf(FileFilter& fileFilter, const std::vector<std::string>& paths,
                                  const sys::Environment& environment);

/// Whether a file that begins so is the ciphertext of git-crypt or transcrypt.
bool isCiphertext(std::string_view content);

/// The project's git, made to check files out as a sandbox gets them.
Result<git::Command> withoutDecryption(git::Command git, const Workspace& workspace);

} // namespace paddock::workspace
