#include "core/base/digest/sha256.h"
#include "core/files/snapshots/comparing.h"
#include "core/files/snapshots/ledgers.h"
#include "core/files/snapshots/operations.h"
#include "core/files/tree/layer_copy.h"
#include "tests/files/review/fault_injection.h"
#include "tests/files/review/review_fixture.h"

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::test {
namespace {

using snapshots::Reason;
using snapshots::Snapshot;

class Checkpoints : public ReviewFixture {
protected:
    static Result<std::shared_ptr<void>> noPause() { return nullptr; }

    void begin()
    {
        top.mkdir("project");
        onHost("mkdir -p a/b; seq 9 > a/x; seq 5 > a/b/x; echo y > y; echo modules/ > .gitignore");
        start();
    }

    snapshots::SnapshotStore stored() const { return snapshots::SnapshotStore(box); }

    Snapshot checkpoint(const snapshots::Extras& extras = {}) const
    {
        return must(snapshots::take(*review, {}, Reason::Turn, noPause, extras));
    }

    void goTo(const std::string& tag)
    {
        must(snapshots::restore(*review, tag));
        reopen();
    }

    /// All that a copy of a layer must keep.
    static std::string describeLayer(const std::string& folder)
    {
        const auto locked = lockedFiles();
        auto root = must(tree::Root::at(folder, locked.get()));
        std::map<ino_t, std::string> firstNames;
        std::string all;
        for (std::set<std::string> waiting{""}; !waiting.empty();) {
            const auto path = waiting.extract(waiting.begin()).value();
            const auto status = must(path.empty() ? sys::statAt(root.fd()) : root.stat(path));
            all += '\n' + path;
            if (S_ISCHR(status.st_mode))
                continue;
            all += ' ' + std::to_string(status.st_mode) + ' ' +
                   std::to_string(tree::nanoseconds(status.st_mtim));
            if (S_ISLNK(status.st_mode))
                all += ' ' + must(root.readLink(path));
            if (S_ISREG(status.st_mode)) {
                const auto file = must(root.openFile(path));
                all += ' ' + digest::sha256(must(sys::readAll(file.get(), 64 << 20))) + ' ' +
                       firstNames.try_emplace(status.st_ino, path).first->second +
                       testing::PrintToString(must(tree::attributesToCopy(file.get(), locked.get())));
            }
            if (S_ISDIR(status.st_mode)) {
                const int dir = must(root.folder(path));
                all += testing::PrintToString(must(tree::attributesToCopy(dir, locked.get())));
                for (const auto& entry : must(sys::listFolder(dir)))
                    waiting.insert(sys::joinPath(path, entry.name));
            }
        }
        return all;
    }

    /// A plain copy, laid out as the first release stored its snapshots.
    std::string plainCopy(std::size_t number) const
    {
        const auto folder = box.folder + "/snapshots/" + std::to_string(number);
        const auto tag = "plain-" + std::to_string(number);
        must(snapshots::storeLedger(review->context().ledger, {box.folder}, folder));
        must(tree::copyLayer(box.upper, folder + "/upper", lockedFiles().get(),
                             box.folder + "/snapshots/shared"));
        must(sys::writeFileAt(AT_FDCWD, folder + "/snapshot.json",
                              R"({"version":1,"reason":"user","time":1,"changes":0,"bytes":0,"tag":")" + tag +
                                  "\"}"));
        return tag;
    }

    std::string difference(const std::string& from, const std::string& to) const
    {
        auto diff = must(snapshots::PointDiff::between({box, from}, {box, to}, lockedFiles()));
        std::string all;
        for (const auto& change : must(diff.changes()))
            all += std::string(statusName(change.status)) + ' ' + change.path + " +" +
                   std::to_string(change.added) + " -" + std::to_string(change.removed) + '\n';
        return all;
    }

    workspace::Workspace forkAt(const std::string& tag, const std::string& id)
    {
        const auto copyHome = [](const std::string& from, const std::string& to, tree::LockedFiles* locked) {
            return sys::exists(from + "/home") ? tree::copyLayer(from + "/home", to + "/home", locked)
                                               : Result<>();
        };
        must(snapshots::fork(*review, tag, store, id, noPause, copyHome));
        return must(store.open(id));
    }

    std::uint64_t storedKilobytes() const { return std::stoull(shell(box.folder, "du -sk snapshots")); }

    std::vector<std::string> tags() const
    {
        std::vector<std::string> all;
        for (const auto& snapshot : must(stored().checkpoints()))
            all.push_back(snapshot.tag);
        return all;
    }

    /// The conversation, the rest of the home, and the note.
    static std::string homeOf(const workspace::Workspace& workspace)
    {
        return shell(workspace.folder,
                     "cat turns/head 2>&- || true; cd home; find . -type f -o -type l | sort | "
                     "xargs -r grep -s '' || true");
    }

    void talk(const std::string& script) const { shell(box.folder, "mkdir -p home; cd home; " + script); }

    const std::vector<std::string> conversation{".agent/chats", ".agent/state.db*", "other/log"};
};

std::string randomStep(std::mt19937& random)
{
    const auto pick = [&](const std::vector<std::string>& all) { return all[random() % all.size()]; };
    const std::vector<std::string> folders{"a", "a/b", "c", "c/d", "modules"};
    const auto anyFile = [&] {
        return pick({"", pick(folders) + '/', pick(folders) + '/'}) + pick({"x", "y", "z"});
    };
    const auto file = anyFile();
    const auto other = anyFile();
    const auto folder = pick(folders);
    const auto number = std::to_string(random() % 9000 + 1000);
    const auto write = "[ -p " + file + " ] || ";
    return pick({"mkdir -p " + folder, "mkdir -p " + folder + "; echo " + number + " > " + folder + "/w",
                 write + "echo " + number + " > " + file, write + "seq " + number + " >> " + file,
                 write + "{ echo " + number + "; head -c 1M /dev/zero; } > " + file,
                 write + "{ touch -r " + file + " .t; echo " + number + " 1<> " + file + "; touch -r .t " +
                     file + "; }",
                 write + "truncate -s " + number + "00 " + file, "rm " + file, "rm -r " + folder,
                 "rm -r " + folder + "; mkdir " + folder,
                 "rm -r " + folder + "; echo " + number + " > " + folder, "mv " + file + ' ' + other,
                 "mv -T " + folder + ' ' + pick(folders), "ln -f " + file + ' ' + other,
                 "ln -sfT nowhere/" + number + ' ' + file, "mkfifo " + folder + "/fifo",
                 "chmod " + pick({"0", "755", "644", "500"}) + ' ' + pick({file, folder}), "chmod -R u+rwX .",
                 "touch -hd @" + number + ' ' + pick({file, folder})});
}

TEST_F(Checkpoints, AreTheSameAsPlainCopies)
{
    for (const unsigned seed : {2U, 3U}) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        inMemory(top, "512M", [&] {
            begin();
            std::mt19937 random(seed);
            std::vector<std::pair<std::string, std::string>> points;
            std::map<std::string, std::string> layers;
            for (std::size_t round = 1; round <= 12; ++round) {
                std::string script = "set +e; exec 2>&-\n";
                for (int step = 0; step < 8; ++step)
                    script += randomStep(random) + '\n';
                SCOPED_TRACE(script);
                inside(script + "true");
                const auto value = std::to_string(random() % 3);
                ::lsetxattr((box.upper + (round % 2 ? "/c" : "/y")).c_str(), "user.mark", value.data(), 1, 0);
                points.emplace_back(checkpoint().tag, plainCopy(round));
                layers[points.back().first] = layers[points.back().second] = describeLayer(box.upper);

                const auto [earlier, plain] = points[random() % points.size()];
                ASSERT_EQ(difference(earlier, points.back().first), difference(plain, points.back().second));
                ASSERT_EQ(difference(earlier, "now"), difference(plain, "now"));
                if (round % 4 == 0) {
                    goTo(round == 8 ? plain : earlier);
                    ASSERT_EQ(describeLayer(box.upper), layers[earlier]);
                }
                if (round % 5 == 0) {
                    const auto gone = points.begin() + static_cast<long>(random() % (points.size() - 1));
                    for (const auto& tag : {gone->first, gone->second})
                        must(stored().remove(must(stored().find(tag))));
                    points.erase(gone);
                }
            }
            for (const auto& [tag, plain] : points)
                ASSERT_EQ(describeLayer(forkAt(tag, "of-" + plain).upper), layers[tag]) << tag;
            ASSERT_EQ(describeLayer(forkAt(points[0].second, "old").upper), layers[points[0].second]);
        });
    }
}

TEST_F(Checkpoints, OpenAndStoreOnlyWhatChanged)
{
    begin();
    shell(box.upper, "mkdir -p modules/{1..20}; for d in modules/*; do seq 9000 | split -l 900 - $d/; done");
    const auto first = checkpoint();
    EXPECT_GT(first.bytes, 800'000U);
    const auto filesOpenedBy = [&](const std::function<void()>& work) {
        const sys::UniqueFd watch(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
        ::inotify_add_watch(watch.get(), (box.upper + "/modules/7").c_str(), IN_OPEN);
        work();
        std::string events(1 << 16, '\0');
        events.resize(static_cast<std::size_t>(
            std::max<ssize_t>(0, ::read(watch.get(), events.data(), events.size()))));
        return events.contains("aj");
    };
    EXPECT_EQ(checkpoint().bytes, 0U);
    shell(box.upper, "echo edit > y");
    EXPECT_FALSE(filesOpenedBy([&] { EXPECT_LT(checkpoint().bytes, 1000U); }));
    shell(box.upper, "touch modules/7/aj");
    EXPECT_TRUE(filesOpenedBy([&] { EXPECT_LT(checkpoint().bytes, 5000U); }));

    shell(box.upper, "mv modules moved");
    EXPECT_LT(checkpoint().bytes, 1000U);
    shell(box.upper, "mv moved modules; echo deep | tee -a modules/{1,20}/aa");
    EXPECT_EQ(describeLayer(forkAt(checkpoint().tag, "one").upper), describeLayer(box.upper));
    shell(box.upper, "echo deeper | tee -a modules/{1,20}/aa");
    EXPECT_EQ(describeLayer(forkAt(checkpoint().tag, "two").upper), describeLayer(box.upper));
    goTo(first.tag);
    EXPECT_FALSE(filesOpenedBy([&] { EXPECT_EQ(checkpoint().bytes, 0U); }));
    EXPECT_LT(storedKilobytes(), 1300U);
}

TEST_F(Checkpoints, SeeWritesThroughAMapping)
{
    begin();
    shell(box.upper, "echo a > small; head -c 2M /dev/zero > large");
    for (const char* name : {"small", "large"}) {
        auto file = must(sys::openAt(AT_FDCWD, sys::joinPath(box.upper, name), O_RDWR));
        auto* bytes = static_cast<char*>(::mmap(nullptr, 1, PROT_WRITE, MAP_SHARED, file.get(), 0));
        file.reset();
        *bytes = 'b';
        const auto before = checkpoint();
        EXPECT_EQ(checkpoint().bytes, 0U);
        *bytes = 'c';
        ::munmap(bytes, 1);
        EXPECT_THAT(difference(before.tag, "now"), HasSubstr(name));
        EXPECT_THAT(difference(before.tag, checkpoint().tag), HasSubstr(name));
    }
}

TEST_F(Checkpoints, AreNoSnapshotsOfTheUsersAndHoldNoWork)
{
    begin();
    const auto holding = [&] {
        return must(snapshots::holdingWork(*review, [](review::Review&) -> Result<bool> { return false; }));
    };
    shell(box.upper, "mkdir modules; echo m > modules/m");
    must(snapshots::take(*review, {}, Reason::User, noPause));
    shell(box.upper, "echo work > y");
    checkpoint();
    EXPECT_THAT(holding(), IsEmpty());
    must(snapshots::take(*review, {}, Reason::Rewind, noPause));
    EXPECT_THAT(holding(), ElementsAre("before-rewind-2"));
    EXPECT_EQ(must(stored().list()).size(), 2U);
    EXPECT_THAT(tags(), ElementsAre("checkpoint@1"));
}

TEST_F(Checkpoints, ASearchForWorkSeesRepositoriesInIgnoredFolders)
{
    begin();
    const auto seen = [&] {
        const auto taken = must(snapshots::take(*review, {}, Reason::User, noPause));
        std::string names;
        must(snapshots::holdingWork(*review, [&](review::Review& then) -> Result<bool> {
            names = shell(then.context().workspace.upper, "find . -type f | sort");
            return false;
        }));
        must(stored().remove(taken));
        return names;
    };
    shell(box.upper, "mkdir -p modules/p; echo m > modules/p/m");
    EXPECT_EQ(seen(), "");
    shell(box.upper, "echo 'gitdir: x' > modules/p/.git");
    EXPECT_EQ(seen(), "./modules/p/.git\n./modules/p/m\n");
}

TEST_F(Checkpoints, WithANoteBringTheConversationBack)
{
    begin();
    const auto none = checkpoint({conversation, "none"});
    talk("mkdir -p .agent/chats; echo 1 > .agent/chats/c; echo 1 > .agent/state.db; echo 1 > .agent/login");
    const auto one = checkpoint({conversation, "one\n"});
    const auto unnoted = checkpoint({conversation, {}});
    EXPECT_EQ(must(stored().find(one.tag)).note, "one\n");
    EXPECT_EQ(must(stored().find(one.tag)).homePaths, conversation);
    talk("mkdir other; for f in .agent/{chats/c,chats/d,state.db,state.db-wal,login} other/log; do echo 2 >> "
         "$f; done");
    const auto later = homeOf(box);
    const auto two = checkpoint({conversation, "two\n"});

    const std::string atOne =
        "one\n./.agent/chats/c:1\n./.agent/login:1\n./.agent/login:2\n./.agent/state.db:1\n";
    EXPECT_EQ(homeOf(forkAt(one.tag, "twin")), atOne);
    goTo(unnoted.tag);
    EXPECT_EQ(homeOf(box), later);
    goTo(one.tag);
    EXPECT_EQ(homeOf(box), atOne);
    goTo(two.tag);
    EXPECT_EQ(homeOf(box), "two\n" + later);
    goTo(none.tag);
    EXPECT_EQ(homeOf(box), "none1\n2\n");

    // A link in the way is replaced, and what it leads to is left alone.
    const auto outside = top.mkdir("outside");
    shell(outside, "mkdir chats; echo mine > chats/c");
    talk("rm -r .agent; ln -s " + outside + " .agent");
    goTo(one.tag);
    EXPECT_EQ(homeOf(box), "one\n./.agent/chats/c:1\n./.agent/state.db:1\n");
    EXPECT_EQ(shell(outside, "grep -r ''"), "chats/c:mine\n");
    EXPECT_FALSE(snapshots::take(*review, {}, Reason::Turn, noPause, {{"../upper"}, "x"}));
}

TEST_F(Checkpoints, AGrowingLogCostsWhatWasAdded)
{
    begin();
    talk("mkdir other; seq 500000 > other/log");
    EXPECT_GT(checkpoint({conversation, "a"}).bytes, 3'000'000U);
    talk("seq 100 >> other/log; echo x 1<> other/log");
    const auto expected = shell(box.folder, "md5sum home/other/log");
    const auto grown = checkpoint({conversation, "b"});
    EXPECT_LT(grown.bytes, 40'000U);
    must(stored().thin({.newest = 1, .most = 1}));
    talk("rm other/log");
    goTo(grown.tag);
    EXPECT_EQ(shell(box.folder, "md5sum home/other/log"), expected);
}

TEST_F(Checkpoints, AreThinnedFromTheOldestWithoutHarmToTheRest)
{
    begin();
    std::map<std::string, std::string> layers;
    for (int round = 1; round <= 7; ++round) {
        shell(box.upper, "head -c 500k /dev/urandom > changing; seq 999 > stays-" + std::to_string(round));
        layers[checkpoint().tag] = describeLayer(box.upper);
    }
    must(stored().thin({.newest = 2, .most = 6}));
    EXPECT_EQ(tags().size(), 6U);
    {
        // What a reader has opened stays whole.
        auto diff = must(snapshots::PointDiff::between({box, "start"}, {box, "checkpoint@2"}, lockedFiles()));
        const auto content = must(diff.laterContent("changing"));
        must(stored().thin({.newest = 2, .bytes = 1 << 20}));
        EXPECT_EQ(must(diff.laterContent("changing")), content);
    }
    EXPECT_THAT(tags(), ElementsAre("checkpoint@4", "checkpoint@5", "checkpoint@6", "checkpoint@7"));
    EXPECT_EQ(stored().find("checkpoint@3").error().code(), Error::Code::NotFound);
    must(stored().thin({.newest = 2, .bytes = 0}));
    EXPECT_THAT(tags(), ElementsAre("checkpoint@6", "checkpoint@7"));
    EXPECT_LT(storedKilobytes(), 1200U);
    for (const auto& tag : tags()) {
        goTo(tag);
        EXPECT_EQ(describeLayer(box.upper), layers[tag]);
    }
}

/// Each operation meets a fault at each of its system calls in turn.
class CheckpointFaults : public Checkpoints, public testing::WithParamInterface<Fault> {
protected:
    std::string state() const { return describeLayer(box.upper) + homeOf(box); }

    /// `isDone` checks what the fault has left. Each try begins from the same files.
    void sweep(const std::function<bool()>& operation, const std::function<bool()>& isDone)
    {
        inMemory(top, "32M", [&] {
            begin();
            for (const std::string round : {"1", "2"}) {
                shell(box.upper, "seq 2000 > stays; seq " + round + " 3000 > y; touch -d @1 . stays y");
                talk("mkdir -p .agent/chats; echo " + round + " | tee .agent/chats/" + round +
                     " > .agent/state.db" + round);
                must(sys::makeFolders(box.folder + "/turns"));
                must(sys::writeFileAt(AT_FDCWD, box.folder + "/turns/head", round));
                states.push_back(state());
                if (round == "1" || takesBoth)
                    checkpoint({conversation, round});
            }
            const auto saved = top.path("saved");
            must(tree::copyLayer(box.folder, saved, nullptr));
            std::set<bool> outcomes;
            for (int target = 0; !HasFailure(); ++target) {
                SCOPED_TRACE("call " + std::to_string(target));
                const auto verdict = runWithFault(operation, GetParam(), target);
                must(snapshots::finishRestore(box));
                reopen();
                const bool done = isDone();
                outcomes.insert(done);
                EXPECT_TRUE(done || (verdict != Succeeded && verdict != NeverReached));
                if (verdict == NeverReached)
                    break;
                must(sys::removeTree(box.folder));
                must(tree::copyLayer(saved, box.folder, nullptr));
                reopen();
            }
            EXPECT_EQ(outcomes.size(), 2U);
        });
    }

    /// The same without a program, for speed.
    static std::string homeOf(const workspace::Workspace& workspace)
    {
        std::string all = must(sys::readFile(workspace.folder + "/turns/head"));
        for (const char* name : {"chats/1", "chats/2", "state.db1", "state.db2"})
            all += ' ' + sys::readFile(workspace.folder + "/home/.agent/" + name).value_or("none");
        return all;
    }

    void expectWhole(std::size_t number)
    {
        goTo("checkpoint@" + std::to_string(number));
        EXPECT_EQ(state(), states.at(number - 1));
    }

    bool takesBoth = true;
    std::vector<std::string> states;
};

TEST_P(CheckpointFaults, TakingIsWholeOrNotAtAll)
{
    takesBoth = false;
    sweep(
        [&] { return snapshots::take(*review, {}, Reason::Turn, noPause, {conversation, "2"}).has_value(); },
        [&] {
            const bool done = tags().size() == 2;
            if (!done)
                checkpoint({conversation, "2"});
            expectWhole(1);
            expectWhole(2);
            return done;
        });
}

TEST_P(CheckpointFaults, RestoringIsWholeOrNotAtAll)
{
    sweep([&] { return snapshots::restore(*review, "checkpoint@1").has_value(); },
          [&] {
              EXPECT_THAT(states, Contains(state()));
              return state() == states[0];
          });
}

TEST_P(CheckpointFaults, ThinningHarmsNoneThatStays)
{
    sweep([&] { return stored().thin({.newest = 1, .most = 1}).has_value(); },
          [&] {
              const bool done = tags().size() == 1;
              if (!done)
                  expectWhole(1);
              expectWhole(2);
              return done;
          });
}

INSTANTIATE_TEST_SUITE_P(, CheckpointFaults, testing::Values(Fault::Kill, Fault::FailOnce),
                         [](const auto& fault) { return fault.param == Fault::Kill ? "Kill" : "FailOnce"; });

} // namespace
} // namespace paddock::test
