#include "tests/isolation/containers/container_test.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

class SharedLayers : public ContainerTest {
protected:
    /// From now on the registry can name its images, but not deliver their layers.
    void loseLayers() const
    {
        const Outcome outcome =
            outside("find " + registryFolder() + " -name data -size +100k -print -delete");
        ASSERT_NE(outcome.out, "") << outcome;
    }

    Outcome inNew(const std::string& script) const { return inside(script, {"--rm", "--containers"}); }
};

TEST_F(SharedLayers, AreDownloadedOnceForAProject)
{
    // As most registries have them: compressed, and in Docker's format.
    const Outcome made =
        outside("skopeo copy -q --src-tls-verify=false --dest-tls-verify=false -f v2s2 "
                "docker://127.0.0.1:5000/busybox dir:$HOME/image --dest-compress && "
                "skopeo copy -q --dest-tls-verify=false dir:$HOME/image docker://127.0.0.1:5000/packed:1");
    ASSERT_EQ(made.status, 0) << made;
    const std::string use = "docker run --rm localhost:5000/packed:1 echo ran; "
                            "docker images -a --format '{{.Repository}}'";
    startBox("box", {"--containers"});
    EXPECT_EQ(in("box", use), "ran\nlocalhost:5000/packed\n");
    loseLayers();
    const Outcome again = inNew(use);
    EXPECT_EQ(again.out, "ran\nlocalhost:5000/packed\n") << again;
    const Outcome byPodman = inNew("podman run --rm localhost:5000/packed:1 echo ran");
    EXPECT_EQ(byPodman.out, "ran\n") << byPodman;

    succeed({"gc"});
    EXPECT_THAT(inNew(use).out, Not(HasSubstr("ran")));
    EXPECT_EQ(in("box", use), "ran\nlocalhost:5000/packed\n");
}

TEST_F(SharedLayers, OneSandboxCannotAlterAnothers)
{
    const std::string list = "docker run --rm $IMAGE ls /";
    startBox("box", {"--containers"});
    const std::string genuine = in("box", list);
    ASSERT_EQ(inNew(list).out, genuine);
    loseLayers();

    EXPECT_THAT(in("box", R"(docker run --name changed $IMAGE touch /altered; docker commit changed $IMAGE >&2
        cd /var/lib/image-layers
        for layer in $(ls shared); do echo altered >offered/$layer; echo altered >shared/$layer || true; done
        )" + list),
                HasSubstr("altered"));
    EXPECT_EQ(in("box", "grep -lx altered /var/lib/image-layers/shared/* || true"), "");
    const Outcome other = inNew(list);
    EXPECT_EQ(other.out, genuine) << other;
}

} // namespace paddock::test
