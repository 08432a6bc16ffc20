// git clones a repository on the same file system by linking its objects, and dies if a link has another
// inode than its source had. On an overlay it has, since linking copies the source up. Told that the link
// would cross devices, git copies instead.

#include "core/isolation/preload/library/kernel.h"

#include <linux/prctl.h>
#include <linux/stat.h>

using namespace paddock::preload;

// Only glibc has this, and only glibc gives a constructor the program's arguments.
extern "C" [[gnu::weak]] const char* gnu_get_libc_version(); // NOLINT(readability-identifier-naming)

namespace {

bool isGit()
{
    char name[16];
    name[0] = 0;
    callKernel(__NR_prctl, PR_GET_NAME, reinterpret_cast<long>(name), 0, 0, 0, 0);
    return name[0] == 'g' && name[1] == 'i' && name[2] == 't' && name[3] == 0;
}

/// Its inode, with its device mixed in, or 0.
unsigned long identityOf(const char* path)
{
    statx status;
    status.stx_ino = status.stx_dev_minor = 0;
    callKernel(__NR_statx, AT_FDCWD, reinterpret_cast<long>(path), AT_SYMLINK_NOFOLLOW, STATX_INO,
               reinterpret_cast<long>(&status), 0);
    return status.stx_ino ^ static_cast<unsigned long>(status.stx_dev_minor) << 44;
}

bool isWord(const char* word, const char* wanted)
{
    for (; *word == *wanted; ++word, ++wanted)
        if (*word == 0)
            return true;
    return false;
}

/// Git takes any unambiguous start of a long option for the option.
bool abbreviates(const char* word, const char* option, int fewestLetters)
{
    int length = 0;
    while (word[length] != 0 && word[length] == option[length])
        ++length;
    return word[length] == 0 && length >= fewestLetters;
}

/// Takes each `l` out of a word of short options, such as "-qlb". Returns whether the next word is a value.
bool dropLocalLetter(char* word)
{
    bool inValue = false;
    bool wantsValue = false;
    char* kept = word + 1;
    for (const char* letter = kept; *letter != 0; ++letter) {
        if (inValue || *letter != 'l')
            *kept++ = *letter;
        wantsValue = !inValue &&
                     (*letter == 'b' || *letter == 'c' || *letter == 'j' || *letter == 'o' || *letter == 'u');
        inValue = inValue || wantsValue;
    }
    *kept = 0;
    return wantsValue;
}

/// A clone of a folder is local anyway. Saying so only makes git die where it would have copied, so that
/// option goes, or becomes one that is the default too.
[[gnu::constructor]] void letLocalCloneCopy(int count, char** words)
{
    if (!gnu_get_libc_version || count < 4)
        return;
    int at = 1;
    while (at < count && words[at][0] == '-')
        at += isWord(words[at], "-C") || isWord(words[at], "-c") ? 2 : 1;
    if (at >= count || !isWord(words[at], "clone") || !isGit())
        return;
    for (int other = at; other < count; ++other)
        if (abbreviates(words[other], "--no-hardlinks", 6) || abbreviates(words[other], "--no-local", 6))
            return;
    for (; at < count && !isWord(words[at], "--"); ++at) {
        char*& word = words[at];
        const bool isShort = word[0] == '-' && word[1] != '-' && word[1] != 0;
        if (isShort && dropLocalLetter(word))
            ++at;
        else if (isShort ? word[1] == 0 : abbreviates(word, "--local", 3))
            word = const_cast<char*>("--hardlinks");
    }
}

} // namespace

extern "C" int link(const char* from, const char* to)
{
    const unsigned long before = isGit() ? identityOf(from) : 0;
    long returned = callKernel(__NR_linkat, AT_FDCWD, reinterpret_cast<long>(from), AT_FDCWD,
                               reinterpret_cast<long>(to), 0, 0);
    if (returned == 0 && before != 0 && identityOf(to) != before &&
        callKernel(__NR_unlinkat, AT_FDCWD, reinterpret_cast<long>(to), 0, 0, 0, 0) == 0)
        returned = -EXDEV;
    return static_cast<int>(outcomeOf(returned));
}
