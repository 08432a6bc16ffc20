#include "tests/isolation/containers/container_test.h"

namespace paddock::test {

class ContainerClients : public ContainerTest {};

TEST_F(ContainerClients, ComposesServicesFindEachOtherByName)
{
    project.write("Dockerfile", "FROM localhost:5000/busybox\nCOPY notes.txt /www/\n");
    project.write("compose.yaml", R"(services:
  web:
    build: .
    command: httpd -f -h /www
    ports: ["8080:80"]
    stop_signal: SIGKILL
    healthcheck: {test: wget -qO- localhost/notes.txt, interval: 1s, retries: 100}
  reader:
    image: localhost:5000/busybox
    command: wget -O /out/fetched.txt http://web/notes.txt
    volumes: [".:/out"]
    depends_on: {web: {condition: service_healthy}}
)");
    startBox("box", {"--containers"});
    EXPECT_EQ(in("box", R"(docker compose up -d >&2; docker wait $(docker compose ps -aq reader)
        cat fetched.txt; curl -s localhost:8080/notes.txt; docker compose down >&2; docker ps -aq)"),
              "0\nnotes\nnotes\n");
}

TEST_F(ContainerClients, TestcontainersStartsPostgreSql)
{
    publish("postgres", "from=" + tools + R"sh(/prefix
        programs=$(echo $from/bin/{postgres,initdb,psql,pg_isready} $from/lib/{plpgsql,dict_snowball}.so)
        cp -L --parents $programs $(ldd $programs | grep -o '/[^ ]* (' | cut -d' ' -f1 | xargs realpath -s | sort -u) .
        cp -rL --parents $from/share/{postgres.bki,*.sql,*.sample,sql_features.txt,extension/plpgsql*,timezonesets,tsearch_data,zoneinfo} .
        ln -s $from/bin/{postgres,initdb,psql,pg_isready} bin
        echo postgres:x:999:999::/data:/bin/sh >etc/passwd; echo postgres:x:999: >etc/group
        cat >bin/entry <<'END'
#!/bin/sh -e
if [ $(id -u) = 0 ]; then mkdir -p /data; chown postgres: /data; exec su -p postgres -c entry; fi
initdb --no-sync -D /data -U $POSTGRES_USER -A trust
echo "CREATE DATABASE $POSTGRES_DB" | postgres --single -F -D /data postgres
echo 'host all all all trust' >>/data/pg_hba.conf
exec postgres -F -D /data -h '*'
END
        chmod +x bin/entry)sh",
            R"({"Entrypoint": ["/bin/entry"], "Env": ["PATH=/bin"]})");
    project.write("test.js", R"js(
        const { PostgreSqlContainer } = require(process.argv[2] + "/node_modules/@testcontainers/postgresql");
        const { execFileSync } = require("child_process");
        new PostgreSqlContainer("localhost:5000/postgres").start().then(async database => {
            execFileSync("psql", [database.getConnectionUri(), "-Atc", "SELECT 6 * 7"], { stdio: "inherit" });
            await database.stop();
        });)js");
    environment["PATH"] = tools + "/prefix/bin:" + environment["PATH"];
    startBox("box", {"--containers"});
    EXPECT_EQ(in("box", "TESTCONTAINERS_RYUK_DISABLED=true node test.js " + tools +
                            "/containers/lib/testcontainers; docker ps -aq"),
              "42\n");
}

} // namespace paddock::test
